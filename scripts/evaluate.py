"""Print the tables of docs/accuracy.md and docs/paper.md. The cache makes a second run quick."""

import json
import logging
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

import click
from msgspec.structs import replace

import tuning_sets
import zlavi
from published_scores import MODELS, Replay

TASKS = {
    "coarsewsd-20": "WSD",
    "ag-news": "AG News",
    "situation": "Situation",
    "qasc": "QASC",
    "sciq": "SciQ",
    "arc-easy": "ARC-E",
    "arc-challenge": "ARC-C",
    "vicomte-color": "Colour",
    "vicomte-shape": "Shape",
    "vicomte-material": "Material",
}
_LARGE_TASKS, _MAIN_TASKS = 3, 7
_SAMPLE, _SAMPLE_FOR_BEST = 500, 200
Line = tuple[str, list[float | None]]


@cache
def _solver(constants: Path | None = None, **settings: object) -> zlavi.Solver:
    options = {"calibrated": {"constants": constants}} if constants else {}
    return zlavi.Solver(options=options, **settings)


def _data() -> Path:
    return Path(zlavi.Settings().data_folder or ".").parent


def solved(limit: int | None = None, **settings: object) -> list[zlavi.Result]:
    """A live run on each set, whole unless a sample is asked for."""
    return [_solver(**settings).solve(task=task, limit=limit) for task in TASKS]


def tuned(name: str, *, left_out: bool = True, **settings: object) -> zlavi.Result:
    """A run on a tuning set, by default with the constants that were fitted without it."""
    if left_out:
        folder = Path(os.environ["ZLAVI_LEFT_OUT"])
        settings["constants"] = folder / f"{tuning_sets.source_of(name)}.json"
    solver = _solver(multi_label=name in tuning_sets.MULTI_LABEL, **settings)
    tuning = _data() / "tuning"
    return solver.solve(tuning / f"{name}.jsonl", tuning / f"{name}.labels.txt")


def line(name: str, results: list[zlavi.Result], metric: str = "accuracy") -> Line:
    """One metric of each run."""
    return name, [result.metrics.get(metric) for result in results]


def asked(name: str, results: list[zlavi.Result], role: str) -> Line:
    """The percentage of rows that the scorers of a role saw."""
    return name, [_share_seen(result, role) for result in results]


def _share_seen(result: zlavi.Result, role: str) -> float:
    names = [name for name, card in result.config.scorers.items() if card.role == role]
    return 100 * fmean(any(name in one.scores for name in names) for one in result.answers)


def default() -> Iterator[Line]:
    """The default preset."""
    results = solved()
    yield line("Majority label", results, "majority")
    yield line("No vision (`--imaginer none`)", solved(imaginers="none"))
    yield line("Default", results)
    yield line("Default with `--adapt`", solved(adapt=True))
    yield line("Default: Spearman", results, "spearman")
    yield line("Default: calibration error", results, "calibration_error")
    yield asked("Default: rows given to the text tower", results, "vision-text")


def best() -> Iterator[Line]:
    """The best preset, and the default on the same rows."""
    results = solved(_SAMPLE_FOR_BEST, preset="best")
    yield line("Default", solved(_SAMPLE_FOR_BEST))
    yield line("`--preset best`", results)
    yield line("`--preset best`: calibration error", results, "calibration_error")


def contributions() -> Iterator[Line]:
    """Runs that skip nothing, fused again from some of their scorers."""
    runs = solved(_SAMPLE, on_demand=False)
    for name, roles in [
        ("Encoders", ["similarity"]),
        ("Encoders + text tower", ["similarity", "vision-text"]),
        ("Encoders + pictures", ["similarity", "pictures"]),
        ("Encoders + both", ["similarity", "vision-text", "pictures"]),
        ("Text tower alone", ["vision-text"]),
        ("Pictures alone", ["pictures"]),
    ]:
        yield line(name, [zlavi.fuse(run, scorers=_with_roles(run, roles)) for run in runs])


def _with_roles(run: zlavi.Result, roles: list[str]) -> list[str]:
    return [name for name, card in run.config.scorers.items() if card.role in roles]


def sides() -> Iterator[Line]:
    """Picturing the text or the labels, with the pictograms and with a folder of photographs."""
    for source, imaginer in {
        "Pictograms": "pictograms",
        "Photos": f"gallery:{_data()}/photos",
    }.items():
        for side in ("text", "labels"):
            solver = _solver(imaginers=imaginer, picture=side, on_demand=False)
            runs = [solver.solve(task=task, limit=_SAMPLE) for task in ("ag-news", "situation")]
            cells = [(run.parts["pictures"], run.metrics) for run in runs]
            yield f"{source}, {side}", [one["accuracy"] for pair in cells for one in pair]


def english() -> Iterator[Line]:
    """The English label sets, a line each, and their mean."""
    table = []
    for name in tuning_sets.ENGLISH:
        found = tuned(name)
        others = tuned(name, imaginers="none"), tuned(name, left_out=False)
        cells = [found.metrics[one] for one in ("accuracy", "f1", "calibration_error")]
        table.append(cells + [result.metrics["f1"] for result in others])
        yield name, table[-1]
    yield "Mean", list(map(fmean, zip(*table, strict=True)))


def others() -> Iterator[Line]:
    """Other languages, several labels, and CLINC's catch-all."""
    for name in tuning_sets.FOREIGN:
        yield f"{name}: accuracy", [tuned(name).metrics["accuracy"]]
    for name in tuning_sets.MULTI_LABEL:
        metrics = tuned(name).metrics
        yield from ((f"{name}: {one}", [metrics[one]]) for one in ("micro_f1", "f1", "exact_match"))
    run = tuned("clinc150")
    *_, other = labels = run.answers[0].row.options
    inside = [one for one in run.answers if one.gold.right != (len(labels) - 1,)]
    outside = run.confusions[other]
    yield "clinc150: out-of-scope rows caught", [100 * outside[other] / sum(outside.values())]
    yield "clinc150: in-scope accuracy", [100 * fmean(one.correct for one in inside)]
    named = (replace(one, fused=one.fused[:-1]) for one in inside)
    hits = (one.fused.index(max(one.fused)) in one.gold.right for one in named)
    yield "clinc150: the same, never answering other", [100 * fmean(hits)]


def paper_sbert() -> Iterator[Line]:
    """Live SBERT under the published protocol: the seven main sets, and the small ones in fp32."""
    main = list(TASKS)[:_MAIN_TASKS]
    for precision, tasks in {"auto": main, "fp32": main[_LARGE_TASKS:]}.items():
        solver = zlavi.Solver("paper", imaginers="none", precision=precision)
        found = {task: solver.solve(task=task).metrics["accuracy"] for task in tasks}
        yield f"SBERT, live, precision {precision}", list(map(found.get, TASKS))


def replayed() -> Iterator[Line]:
    """The authors' scores through zlavi's fuser, as far as they are whole."""
    data = _data()
    whole = json.loads((data / "published-scores/expected.json").read_text())
    replays = {task: Replay(data, task) for task in TASKS}
    for columns in [
        *([model, *more] for model in MODELS for more in ([], ["clip_combine"])),
        ["clip_combine"],
    ]:
        values = [
            replay.metrics(*columns)["accuracy"] if columns[0] in whole[task] else None
            for task, replay in replays.items()
        ]
        yield " + ".join(columns), values


def show(table: Iterable[Line], columns: list[str]) -> None:
    """Print Markdown, line by line. A table of the paper's sets ends in their mean."""
    print(f"\n| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, cells in table:
        if len(cells) < len(columns):
            cells = [*cells, None if None in cells else fmean(cells)]
        shown = ("" if cell is None else f"{cell:.1f}" for cell in cells)
        print(f"| {name} | {' | '.join(shown)} |", flush=True)


TABLES = {
    table.__name__: table
    for table in (default, contributions, best, sides, english, others, paper_sbert, replayed)
}
COLUMNS = {
    "english": [
        "Accuracy",
        "Macro F1",
        "Calibration error",
        "F1, no vision",
        "F1, shipped weights",
    ],
    "others": ["%"],
    "sides": ["AG News, pictures alone", "Fused", "Situation, pictures alone", "Fused"],
}


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(tables: tuple[str, ...]) -> None:
    """By default, every table."""
    logging.getLogger("zlavi").setLevel(logging.ERROR)
    for name in tables or TABLES:
        show(TABLES[name](), COLUMNS.get(name, [*TASKS.values(), "Mean"]))


if __name__ == "__main__":
    main()
