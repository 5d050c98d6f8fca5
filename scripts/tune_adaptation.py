"""Compare constants for `--adapt` on the tuning sets, as they are and made lopsided."""

from itertools import product
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

import tuning_sets
import zlavi
from tuning_scores import Scoring
from zlavi.engine import adapt
from zlavi.fusion.calibrated import CalibratedFuser

_GRID = {
    "_SHARPNESS": (1, 2),
    "_NEARNESS_WEIGHT": (6.25, 12.5, 18.75, 31.25),
    "_SIZE_WEIGHT": (0, 0.25, 0.4, 0.55),
}
_SHARE_OF_OTHER_LABELS = 0.12

Trial = tuple[zlavi.Floats, zlavi.Floats, zlavi.Indices]


@click.command(help=__doc__)
@click.argument("tuning", type=click.Path(exists=True, path_type=Path))
def main(tuning: Path) -> None:
    """Print the mean and the worst change in accuracy for each choice of constants."""
    scoring, random = Scoring(costly=False), np.random.default_rng(0)
    whole, lopsided = [], []
    for name, items in tuning_sets.from_folder(tuning).items():
        if (one := scoring(name, items)).kind == "topic":
            trial = zlavi.safe_log(CalibratedFuser().fuse(one.scores)), one.embeddings, one.right
            commonest = one.right == np.bincount(one.right).argmax()
            kept = commonest | (random.random(len(items)) < _SHARE_OF_OTHER_LABELS)
            whole.append(trial)
            lopsided.append(tuple(array[kept] for array in trial))
    print(*_GRID, "| mean, worst | lopsided: mean, worst")
    for values in product(*_GRID.values()):
        with patch.multiple(adapt, **dict(zip(_GRID, values, strict=True))):
            gains = [list(map(_gain, trials)) for trials in (whole, lopsided)]
        print(*values, *(f"| {np.mean(some):+.1f}, {min(some):+.1f}" for some in gains))


def _gain(trial: Trial) -> float:
    logits, embeddings, right = trial
    before, after = (
        one.argmax(axis=1) == right for one in (logits, adapt.refine(logits, embeddings))
    )
    return 100 * (after.mean() - before.mean())


if __name__ == "__main__":
    main()
