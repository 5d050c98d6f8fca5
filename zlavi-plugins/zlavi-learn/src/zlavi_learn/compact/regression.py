"""Fitting a student's table to a teacher's beliefs, and calibrating it."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import xlogy

from zlavi import Beliefs, Floats
from zlavi_learn.compact.student import beliefs_from

_PENALTY = 0.5
_BALANCING_STEPS, _BALANCING_RATE, _IMAGINARY_ANSWERS = 40, 0.02, 5.0


class Table(NamedTuple):
    """An affine map from tf-idf features."""

    slopes: Floats
    offsets: Floats

    def __call__(self, features: csr_array) -> Floats:
        """Texts by columns."""
        return np.asarray(features @ self.slopes + self.offsets)


def regress(features: csr_array, vectors: Floats, beliefs: Beliefs, weights: Floats) -> Table:
    """Ridge regression on both a text's tokens and the sum of their vectors.

    Both are linear in the tokens, so they fold into one table. The target is the square root of
    each probability, which lets the student learn from the teacher's second thoughts too.
    """
    targets = np.column_stack([np.sqrt(beliefs.probabilities), beliefs.fit]).astype(np.float32)
    offsets = np.average(targets, axis=0, weights=weights).astype(np.float32)
    seen = np.unique(features.indices)
    tokens, known = features[:, seen], vectors[seen]
    penalties = (_PENALTY / weights[:, None]).astype(np.float32)

    def kernel_times(flat: Floats) -> Floats:
        duals = flat.reshape(targets.shape)
        own = tokens.T @ duals
        return np.ravel(tokens @ (own + known @ (known.T @ own)) + penalties * duals)

    # The kernel is never built, so time and memory grow only with the number of texts.
    kernel = LinearOperator((targets.size, targets.size), kernel_times, dtype=np.float32)
    duals, _ = cg(kernel, np.ravel(targets - offsets), rtol=3e-3, maxiter=500)
    own = features.T @ duals.reshape(targets.shape)
    return Table(own + vectors @ (vectors.T @ own), offsets)


def balance(outputs: Floats, teacher: Floats) -> Floats:
    """Offsets with which a student gives each label as often as its teacher does.

    The regression falls back on the commonest labels when in doubt, and so gives them too often.
    """
    offsets = np.zeros(outputs.shape[1])

    def counts(scores: Floats) -> Floats:
        return np.bincount(scores.argmax(axis=1), minlength=scores.shape[1]) + _IMAGINARY_ANSWERS

    wanted = counts(teacher)
    for _ in range(_BALANCING_STEPS):
        offsets[:-1] += _BALANCING_RATE * np.log(wanted / counts((outputs + offsets)[:, :-1]))
    return offsets


class Calibration(NamedTuple):
    """What turns a table's outputs for the labels into logits."""

    scale: float
    shift: float

    def __call__(self, outputs: Floats, *, shifted: bool = True) -> Floats:
        """The last column, the chance that any label fits, stays as it is."""
        logits = self.scale * outputs[..., :-1] + self.shift * shifted
        return np.concatenate([logits, outputs[..., -1:]], axis=-1)


def calibrate(outputs: Floats, truth: Floats, weights: Floats, *, independent: bool) -> Calibration:
    """Make confidence match `truth`, the chance that each label is right for each held-out text."""
    best = outputs[:, :-1].argmax(axis=1)[:, None]

    def loss(values: Floats) -> float:
        said, fit = beliefs_from(Calibration(*values)(outputs), independent=independent)
        right = truth
        if not independent:
            said = np.take_along_axis(said, best, axis=1) * fit[:, None]
            right = np.take_along_axis(truth, best, axis=1)
        said = said.clip(1e-9, 1 - 1e-9)
        surprise = -xlogy(right, said) - xlogy(1 - right, 1 - said)
        return float(np.average(surprise.sum(axis=1), weights=weights))

    bounds = [(0.5, 100), (-100, 100) if independent else (0, 0)]
    found = minimize(loss, [8, -5 * independent], method="Nelder-Mead", bounds=bounds, tol=1e-2)
    return Calibration(*found.x.tolist())
