"""Print the tables of docs/learning.md. With the scores in the cache, it takes a few minutes."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import ClassVar, Self

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

import zlavi
import zlavi_learn
from learning_sets import ENGLISH, MULTI_LABEL, LabelledSet
from zlavi.engine.metrics import MultiLabelTally
from zlavi_learn.prototypes import Prototypes

_SEEDS, _TARGET_SEEDS = range(5), range(10)
_TARGET = 0.9
Line = dict[str, object]


class _Recorder(zlavi.Learner):
    """Keeps what a learner is shown, so that each set is scored once for all draws."""

    last: ClassVar[tuple[zlavi.Evidence, zlavi.Context]]

    def learn(self, _examples: object, _right: object, unlabelled: zlavi.Evidence) -> Self:
        _Recorder.last = unlabelled, self.context
        return self

    def revise(self, rows: zlavi.Evidence) -> zlavi.Beliefs:
        return rows.beliefs


@cache
def _recording_solver(*, multi_label: bool) -> zlavi.Solver:
    registry = zlavi.Registry.installed()
    hook = zlavi.hookimpl(lambda: [zlavi.Factory("recorder", _Recorder)])
    registry.add(SimpleNamespace(zlavi_learners=hook))
    return zlavi.Solver(registry=registry, learner="recorder", adapt=True, multi_label=multi_label)


class Trial:
    """A set, as the default solver sees it."""

    def __init__(self, data: LabelledSet) -> None:
        """Score it."""
        solver = _recording_solver(multi_label=data.name in MULTI_LABEL)
        solver.solve([item.row.text for item in data.items], data.labels)
        self.data = data
        self.evidence, self._context = _Recorder.last

    def zero_shot(self, rows: zlavi.Mask) -> list[zlavi.Answer]:
        """The answers to some rows, with no learning."""
        return self._answers(rows, self.evidence.take(rows).beliefs)

    def taught(
        self, examples: zlavi.Mask, *, adapt: bool = False
    ) -> tuple[list[zlavi.Answer], list[zlavi.Answer]]:
        """The answers to the other rows, and to the examples when left out."""
        rest = self.evidence.take(~examples)
        unlabelled = rest if adapt else rest.take(slice(0))
        material = self.evidence.take(examples), self.data.right[examples], unlabelled
        learnt = Prototypes().within(self._context).learn(*material)
        held_out = self._answers(examples, learnt.cross_validate(*material))
        return self._answers(~examples, learnt.revise(rest)), held_out

    def regression(self, examples: zlavi.Mask) -> float:
        """The accuracy of logistic regression on the same embeddings, at its best C overall."""
        points, truth = self.evidence.embeddings, self.data.right.argmax(axis=1)
        model = LogisticRegression(C=10, max_iter=1000).fit(points[examples], truth[examples])
        return 100 * model.score(points[~examples], truth[~examples])

    def _answers(self, rows: zlavi.Mask, beliefs: zlavi.Beliefs) -> list[zlavi.Answer]:
        answers, scheme, several = [], self.evidence.question.scheme, self.evidence.independent
        for index, chances, fit in zip(np.flatnonzero(rows), *beliefs, strict=True):
            item, fused = self.data.items[index], chances.tolist()
            chosen = zlavi.choose(item.row, fused, scheme, independent=several)
            how = {"scheme": scheme, "fit": fit, "independent": several, "none_applies": not chosen}
            answers.append(zlavi.Answer(item.row, item.gold, "", chosen, fused, **how))
        return answers


def _metric(answers: Iterable[zlavi.Answer], name: str = "accuracy") -> float:
    single, several = zlavi.Tally(), MultiLabelTally()
    for answer in answers:
        if answer.independent:
            several.add(answer, answer.gold)
        else:
            single.add(answer.gold, answer.chosen, answer.fused, confidence=answer.confidence)
    return (single.metrics() | several.metrics())[name]


def _mean(lines: list[Line]) -> Line:
    return {name: float(np.mean([line[name] for line in lines])) for name in lines[0]}


def few_shot(trial: Trial, seed: int) -> Line:
    """Accuracy on the rows that were not examples."""
    one, eight = (trial.data.each_label(count, seed) for count in (1, 8))
    return {
        "Zero-shot": _metric(trial.zero_shot(~one)),
        "1 each": _metric(trial.taught(one)[0]),
        "1, `--adapt`": _metric(trial.taught(one, adapt=True)[0]),
        "Zero-shot, on the rows that 8 leave": _metric(trial.zero_shot(~eight)),
        "8 each": _metric(trial.taught(eight)[0]),
        "8, `--adapt`": _metric(trial.taught(eight, adapt=True)[0]),
        "8, logistic regression": trial.regression(eight),
    }


def promise(trial: Trial, seed: int) -> Line:
    """A target from 200 random rows, and calibration from 40."""
    answers, held_out = trial.taught(trial.data.at_random(200, seed))
    ranked = sorted(answers, key=lambda answer: -answer.confidence)
    accuracy = np.cumsum([answer.correct for answer in ranked]) / np.arange(1, len(ranked) + 1)
    best = 100 * (np.flatnonzero(accuracy >= _TARGET).max(initial=-1) + 1) / len(ranked)
    try:
        threshold = zlavi.validate(held_out, held_out, _TARGET).threshold
        given = [answer.correct for answer in answers if answer.confidence >= threshold]
    except zlavi.InputError:
        given = []
    few = trial.data.at_random(40, seed)
    return {
        "Accuracy": _metric(answers),
        "Draws refused": 100.0 * (not given),
        "Draws missed": 100.0 * bool(given and np.mean(given) < _TARGET),
        "Answered": 100 * len(given) / len(answers),
        "Best in hindsight": best,
        "Calibration error, zero-shot": _metric(trial.zero_shot(~few), "calibration_error"),
        "With 40 rows": _metric(trial.taught(few)[0], "calibration_error"),
    }


def several_labels(trial: Trial, seed: int) -> Line:
    """Micro-F1."""
    draws = {count: trial.data.at_random(count, seed) for count in (20, 100, 500)}
    taught = {f"{count} rows": trial.taught(draw)[0] for count, draw in draws.items()}
    answers = {"Zero-shot": trial.zero_shot(~draws[100])} | taught
    return {name: _metric(some, "micro_f1") for name, some in answers.items()}


def compact(data: Path, rows: int) -> Iterator[Line]:
    """Students of unlabelled texts, on up to 3,000 other rows."""
    large = LabelledSet.read(data / "large", "huffpost_large")
    solver = zlavi.Solver(data_dir=data / "benchmarks")
    news = list(solver.read(task="ag-news")[0].items)
    for name, items in (("HuffPost", large.items), ("AG News", news)):
        labels = items[0].row.options
        drawn = [items[index] for index in np.random.default_rng(0).permutation(len(items))]
        new = [{"text": one.row.text, "gold": labels[one.gold.right[0]]} for one in drawn[:3000]]
        texts = [item.row.text for item in drawn[3000:][:rows]]
        with TemporaryDirectory() as folder:
            path = Path(folder, "student")
            student = zlavi_learn.learn(texts, labels, compact=True, save=path).solve(new).metrics
            header, _ = zlavi_learn.archive.read(path)
            default = solver.solve(new, labels).metrics
            yield {
                "Set": name,
                "Texts": f"{header.compact.texts:,}",
                "Default": default["accuracy"],
                "Compact": student["accuracy"],
                "Agreement": header.compact.agreement,
                "Calibration error, default": default["calibration_error"],
                "Calibration error, compact": student["calibration_error"],
                "MB": path.stat().st_size / 1e6,
            }


def _print(lines: Iterable[Line]) -> None:
    for number, line in enumerate(lines):
        if number == 0:
            print(f"\n| {' | '.join(line)} |\n{'|---' * len(line)}|")
        cells = (f"{cell:.1f}" if isinstance(cell, float) else cell for cell in line.values())
        print(f"| {' | '.join(cells)} |", flush=True)


_TABLES = {
    "few-shot": (few_shot, ENGLISH, _SEEDS),
    "promise": (promise, ENGLISH, _TARGET_SEEDS),
    "multi-label": (several_labels, MULTI_LABEL, _SEEDS),
}


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice([*_TABLES, "compact"]))
@click.option("--data", envvar="ZLAVI_TEST_DATA", required=True, type=click.Path(path_type=Path))
@click.option("--rows", default=10_000, help="The most texts that a compact classifier sees.")
def main(tables: tuple[str, ...], data: Path, rows: int) -> None:
    """By default, every table."""
    logging.getLogger("zlavi").setLevel(logging.ERROR)
    trial = cache(lambda name: Trial(LabelledSet.read(data / "tuning", name)))
    for table in tables or [*_TABLES, "compact"]:
        if table == "compact":
            _print(compact(data, rows))
            continue
        measure, names, seeds = _TABLES[table]
        means = {name: _mean([measure(trial(name), seed) for seed in seeds]) for name in names}
        means["Mean"] = _mean(list(means.values()))
        _print({"Set": name} | line for name, line in means.items())


if __name__ == "__main__":
    main()
