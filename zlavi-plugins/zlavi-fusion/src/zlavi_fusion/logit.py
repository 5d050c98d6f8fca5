"""Fitting the weights of a sum of scores: a conditional logit with a Gaussian prior."""

import numpy as np

from zlavi import Floats, Indices, Mask, safe_log, softmax


def fit_weights(
    signals: Floats, options: Mask, right: Indices, prior: Floats, strength: float
) -> Floats:
    """The likeliest non-negative weights for `signals`, an array of rows by options by signals.

    The loss is convex, so Newton's method with a halving step finds its minimum.
    """
    rows = np.arange(len(right))

    def probabilities(weights: Floats) -> Floats:
        return softmax(np.where(options, signals @ weights, -np.inf))

    def loss(weights: Floats) -> float:
        surprise = -safe_log(probabilities(weights)[rows, right]).sum()
        return float(surprise + strength / 2 * ((weights - prior) ** 2).sum())

    weights = prior.astype(float)
    for _ in range(50):
        likely = probabilities(weights)[..., None]
        deviations = signals - (likely * signals).sum(axis=1, keepdims=True)
        gradient = strength * (weights - prior) - deviations[rows, right].sum(axis=0)
        hessian = np.tensordot(likely * deviations, deviations, ([0, 1], [0, 1]))
        hessian += strength * np.eye(len(prior))
        free = (weights > 0) | (gradient < 0)
        step = np.zeros_like(weights)
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        current = loss(weights)
        trials = (np.maximum(weights - step / 2**halvings, 0) for halvings in range(12))
        better = next((trial for trial in trials if loss(trial) < current - 1e-8), None)
        if better is None:
            break
        weights = better
    return weights
