"""Fit the fuser's constants on the tuning sets, and report on each set left out in turn."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click
import msgspec
import numpy as np
from msgspec.structs import replace
from zlavi.engine.adapt import refine
from zlavi.fusion import constants
from zlavi.fusion.constants import WEIGHTED_ROLES, Constants, spread_key

import tuning_sets
import zlavi
from fitting import DEFAULT_ROLES, TrialFuser, fit_recipes
from tuning_scores import Scored, Scoring
from zlavi.engine.probe import measure_spread

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_PAIRS = 60
# CoDa asks about a property, and is fitted as one. As plain questions it is only reported.
_ONLY_REPORTED = "coda"


@click.command(help=__doc__)
@click.argument("tuning", type=_FOLDER)
@click.option("--wordnet", type=_FOLDER, default="/usr/share/wordnet", help="WordNet 3's files.")
def main(tuning: Path, wordnet: Path) -> None:
    """Write constants.json."""
    scoring, items = Scoring(), tuning_sets.load(tuning, wordnet)
    sets = [scoring(name, some) for name, some in items.items()]
    scorers = scoring.cheap.scorers + scoring.costly
    spreads = {spread_key(one.card): round(measure_spread(one), 5) for one in scorers}
    fitted = fit(sets, spreads, WEIGHTED_ROLES)
    topics = [items[one.name] for one in sets if one.kind == "topic"]
    fitted.multi_label_ratio = fit_multi_label_ratio(topics, TrialFuser(trial=fitted))
    write(fitted, Path(constants.__file__).with_suffix(".json"))
    report(sets, spreads)


def fit(
    sets: Sequence[Scored], spreads: dict[str, float], roles: Sequence[zlavi.Role]
) -> Constants:
    """Recipes for each kind of question among the sets, and for all kinds together."""
    sets = [one for one in sets if one.name != _ONLY_REPORTED]
    recipes = fit_recipes("any", sets, spreads, roles)
    for kind in sorted({one.kind for one in sets}):
        recipes |= fit_recipes(kind, [one for one in sets if one.kind == kind], spreads, roles)
    return Constants(recipes, spreads, 0)


def fit_multi_label_ratio(topics: list[list[zlavi.Item]], fuser: zlavi.Fuser) -> float:
    """The ratio with the best F1 on texts of which half are two texts joined."""
    scoring, shares, truths = Scoring(costly=False), [], []
    for items in topics:
        singles, others = items[:_PAIRS], items[_PAIRS : 2 * _PAIRS]
        joined = [
            zlavi.Item(
                replace(one.row, text=f"{one.row.text} {other.row.text}"),
                zlavi.Gold(one.gold.right + other.gold.right),
            )
            for one, other in zip(singles, others, strict=True)
        ]
        fused = fuser.fuse(scoring("", singles + joined).scores)
        shares.append(fused / fused.max(axis=1, keepdims=True))
        options = np.arange(fused.shape[1])
        truths.append(np.array([np.isin(options, item.gold.right) for item in singles + joined]))

    def f1(ratio: float) -> float:
        return fmean(
            2 * (truth & (share >= ratio)).sum() / (truth.sum() + (share >= ratio).sum())
            for share, truth in zip(shares, truths, strict=True)
        )

    ratio = max((step / 20 for step in range(1, 20)), key=f1)
    print(f"Multi-label ratio {ratio}: mean micro F1 {100 * f1(ratio):.1f}\n")
    return ratio


def write(fitted: Constants, path: Path) -> None:
    """One line for each entry, so that a change is easy to read."""

    def block(entries: dict[str, object]) -> str:
        lines = (f"    {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
        return "{\n" + ",\n".join(lines) + "\n  }"

    sections = (
        f'  "{name}": {block(value) if isinstance(value, dict) else value}'
        for name, value in msgspec.to_builtins(fitted).items()
    )
    path.write_text("{\n" + ",\n".join(sections) + "\n}\n")


def report(sets: Sequence[Scored], spreads: dict[str, float]) -> None:
    """Print how the default scorers do on each set, with weights that were fitted without it."""
    print("| Set | SBERT | Default | Calibration error | With `--adapt` |\n|---|---|---|---|---|")
    for left_out in sets:
        rest = [one for one in sets if not one.name.startswith(left_out.name)]
        scores = _only(left_out.scores, DEFAULT_ROLES)
        fused = TrialFuser(trial=fit(rest, spreads, DEFAULT_ROLES)).fuse(scores)
        alone = _metrics(scores.softmax(scores.filled("sbert")), left_out.right)
        default = _metrics(fused, left_out.right)
        cells = [alone["accuracy"], default["accuracy"], default["calibration_error"]]
        if left_out.kind == "topic":
            adapted = np.exp(refine(zlavi.safe_log(fused), left_out.embeddings))
            cells.append(_metrics(adapted, left_out.right)["accuracy"])
        print(f"| {left_out.name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


def _only(scores: zlavi.Scores, roles: Sequence[zlavi.Role]) -> zlavi.Scores:
    kept = zlavi.Scores(scores.ids, scores.kinds, scores.widths)
    kept.cards = {name: card for name, card in scores.cards.items() if card.role in roles}
    kept.raw = scores.raw
    return kept


def _metrics(probabilities: zlavi.Floats, right: zlavi.Indices) -> dict[str, float]:
    tally = zlavi.Tally()
    for row, index in zip(probabilities, right.tolist(), strict=True):
        tally.add(zlavi.Gold((index,)), [int(row.argmax())], row, confidence=float(row.max()))
    return tally.metrics()


if __name__ == "__main__":
    main()
