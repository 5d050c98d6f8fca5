"""Weighing some terms by how well they predict examples that they never saw."""

from dataclasses import dataclass

import numpy as np

from zlavi import Floats, Indices, Mask, sigmoid

_MOST_FOLDS = 10
_OWN_DOUBT, _SHARED_DOUBT = 0.5, 0.3
"""The prior's standard deviations: of each term's factor, and of all together."""


def folds_of(right: Mask) -> list[Mask]:
    """Folds that hold the same share of each label, so that leaving one out favours no label."""
    count = np.clip(right.sum(axis=0).max(), 1, _MOST_FOLDS)
    shuffled = np.random.default_rng(0).permutation(len(right))
    by_label: Indices = shuffled[np.argsort(right[shuffled].argmax(axis=1), kind="stable")]
    places = np.argsort(by_label) % count
    return [places == fold for fold in range(count)]


@dataclass
class Stack:
    """Each term's logits for each example, from a model that was taught without it."""

    logits: Floats
    """Examples by labels by terms."""
    right: Floats
    weights: Floats
    """How much each example counts."""
    independent: bool

    def factors(self, without: Mask | None = None) -> Floats:
        """The likeliest factor for each term. With few examples, each stays near one."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        weights = self.weights if without is None else self.weights * ~without
        weights, size = weights[:, None], self.logits.shape[-1]
        precision = np.linalg.inv(_OWN_DOUBT**2 * np.eye(size) + _SHARED_DOUBT**2)
        # A label with no example could only lose by the fit, so it takes no part.
        taught = self.right.any(axis=0)
        terms, right = self.logits[:, taught], self.right[:, taught]

        def loss_and_gradient(factors: Floats) -> tuple[float, Floats]:
            logits = terms @ factors
            if self.independent:
                chances, surprise = sigmoid(logits), np.logaddexp(0, logits) - right * logits
            else:
                logs = log_softmax(logits, axis=1)
                chances, surprise = np.exp(logs), -right * logs
            pull = precision @ (factors - 1)
            loss = (weights * surprise).sum() + pull @ (factors - 1) / 2
            return loss, np.tensordot(weights * (chances - right), terms) + pull

        found = minimize(loss_and_gradient, np.ones(size), jac=True, bounds=[(0, None)] * size)
        return np.asarray(found.x)

    def held_out(self, folds: list[Mask]) -> Floats:
        """Each example's logits, with factors that were fitted without its fold too."""
        logits = np.zeros(self.right.shape)
        for fold in folds:
            logits[fold] = self.logits[fold] @ self.factors(without=fold)
        return logits
