"""Examples show what a text that fits a label looks like, whatever the label's name suggests."""

import numpy as np

from zlavi import Floats, Mask, unit

_UNFAMILIAR, _FAMILIAR = 0.75, 0.9
"""As shares of an example's usual closeness to the others."""
_LEAST_USUAL = 0.2


def closeness(points: Floats, right: Mask) -> tuple[Floats, Floats]:
    """The taught labels' mean directions, and each example's best cosine to one without it."""
    marks = right[:, right.any(axis=0)].astype(points.dtype)
    sums = marks.T @ points
    products, lengths = points @ sums.T, (points**2).sum(axis=1, keepdims=True)
    squares = (sums**2).sum(axis=1) - marks * (2 * products - lengths)
    cosines = (products - marks * lengths) / np.sqrt(np.maximum(squares, 1e-3))
    return unit(sums).astype(np.float32), cosines.max(axis=1)


def familiarity(near: Floats, usual: Floats) -> Floats:
    """From 0 for a text that is far from every label's examples, to 1 for one like them."""
    share = near / np.maximum(usual, _LEAST_USUAL)
    return np.interp(share, [_UNFAMILIAR, _FAMILIAR], [0, 1])
