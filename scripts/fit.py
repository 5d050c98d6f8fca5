"""Fit the fuser's constants on the tuning sets, starting from the shipped ones.

The cache makes a second run quick. Since the constants decide which rows the later scorers see, a
large change takes two runs to settle.
"""

import copy
import logging
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import click
import msgspec
import numpy as np
from msgspec.structs import replace

import tuning_sets
import zlavi
from tuning_sets import TuningSet
from zlavi_fusion import constants
from zlavi_fusion.fitting import Sample, fit

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# The large models see only the start of some sets, which are in random order.
_ROWS_FOR_BEST = {
    "banking77": 30, "crisis_tweets": 40, "dbpedia": 30, "emotion": 40, "huffpost": 30, "trec": 40,
    "openbookqa": 60, "piqa": 40, "coda": 60, "wordnet": 80,
}  # fmt: skip
# Users may leave scorers out, so the weights must also serve, less well, each role by itself.
_ALONE_WEIGHT = 0.05
_BEST_WEIGHT = 0.3
_ROWS_ASKED_OF_ALL, _WHOLE_WEIGHT = 150, 0.5


@click.command(help=__doc__)
@click.argument("tuning", type=FOLDER)
@click.option("--wordnet", type=FOLDER, default="/usr/share/wordnet", help="WordNet 3's files.")
@click.option("--best/--no-best", default=True, help="Also ask the large models, which is slow.")
@click.option("--left-out", type=FOLDER, help="Also write here constants fitted without each set.")
def main(tuning: Path, wordnet: Path, left_out: Path | None, *, best: bool) -> None:
    """Write constants.json."""
    logging.getLogger("zlavi").setLevel(logging.ERROR)
    start = constants.shipped_constants()
    with tempfile.TemporaryDirectory() as folder:
        eager = Path(folder, "eager.json")
        write(without_margins(start), eager)
        samples = [
            (one.source, sample)
            for one in tuning_sets.load(tuning, wordnet)
            for sample in samples_of(one, eager if best else None)
        ]
    fitted = fit([sample for _, sample in samples], start)
    write(fitted, Path(constants.__file__).with_suffix(".json"))
    names = tuning_sets.ENGLISH + tuning_sets.MULTI_LABEL if left_out else []
    for source in map(tuning_sets.source_of, names):
        kinds = {kind for name, one in samples if name == source for kind in one.scores.kinds}
        rest = [sample for name, sample in samples if name != source]
        write(fit(rest, fitted, sorted(kinds)), left_out / f"{source}.json")


def samples_of(tuning_set: TuningSet, eager: Path | None) -> Iterator[Sample]:
    """A set's scores as the default gives them and, for a public set, as other settings do."""
    yield scored(tuning_set, _solver("fast", None, multi_label=tuning_set.multi_label))
    if not tuning_set.public or tuning_set.multi_label:
        return
    whole = scored(tuning_set, _solver("fast", None, on_demand=False), _ROWS_ASKED_OF_ALL)
    yield whole._replace(weight=_WHOLE_WEIGHT)
    for role in {card.role for card in whole.scores.cards.values()}:
        yield only(whole, role)
    if eager and (count := _ROWS_FOR_BEST.get(tuning_set.source)):
        large = scored(tuning_set, _solver("best", eager), count)
        yield large._replace(weight=_BEST_WEIGHT)
        yield only(large, "entailment")
        yield only(large, "completion")


def scored(tuning_set: TuningSet, solver: zlavi.Solver, limit: int | None = None) -> Sample:
    """The raw scores that a solver gives the start of a set."""
    items = tuning_set.items[:limit]
    result = solver.solve(map(_record, items), task=tuning_set.task)
    several = solver.settings.multi_label
    scores = zlavi.scores_of(result.answers, result.config.scorers, multi_label=several)
    right = np.zeros_like(scores.options)
    for marks, item in zip(right, items, strict=True):
        marks[list(item.gold.right)] = True
    return Sample(scores, right, tuning_set.weight)


def without_margins(fitted: constants.Constants) -> constants.Constants:
    """Constants under which every scorer is asked about every row, but only its shortlist."""
    kinds = {
        kind: replace(recipe, margins=dict.fromkeys(recipe.margins, 1000))
        for kind, recipe in fitted.kinds.items()
    }
    return replace(fitted, kinds=kinds)


def only(sample: Sample, role: str) -> Sample:
    """The same rows, with the scorers of one role."""
    scores = copy.copy(sample.scores)
    scores.cards = {name: card for name, card in scores.cards.items() if card.role == role}
    return Sample(scores, sample.right, _ALONE_WEIGHT)


def write(fitted: constants.Constants, path: Path) -> None:
    """One line for each number, so that a change is easy to read."""
    path.write_bytes(msgspec.json.format(msgspec.json.encode(fitted)) + b"\n")


def _record(item: zlavi.Item) -> dict[str, object]:
    row = item.row
    about = {"definitions": row.descriptions, "word": row.word, "property": row.attribute}
    return {"text": row.text, "choices": row.options} | {k: one for k, one in about.items() if one}


@cache
def _solver(preset: str, constants_file: Path | None, **settings: object) -> zlavi.Solver:
    options = {"calibrated": {"constants": constants_file}} if constants_file else {}
    return zlavi.Solver(preset, options=options, **settings)


if __name__ == "__main__":
    main()
