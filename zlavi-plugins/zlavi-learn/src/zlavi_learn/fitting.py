"""Fitting one linear model: first to the examples, then to the unlabelled texts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zlavi import Floats, Mask, sigmoid
from zlavi_learn.stacking import Stack, folds_of
from zlavi_learn.terms import Clusters, Linear, Rows, from_examples, from_unlabelled

_PRIOR_TRUST = 4.0
"""The log-odds that labels which are words mean what they say, and that codes do not."""


class Fitted(NamedTuple):
    """A model, and logits that are free of each row's own influence on it."""

    model: Linear
    own: Floats
    """Of the unlabelled texts."""
    held_out: Floats | None
    """Of the examples, unless they are too few to leave any out."""


@dataclass
class Course:
    """All that there is to learn from."""

    examples: Rows
    marks: Mask
    unlabelled: Rows
    directions: Floats
    """Of the labels' own texts."""
    coded: bool
    spare: Mask
    """The catch-alls that have no example."""

    def fit(self) -> Fitted:
        """Each step's terms are weighed by cross-validation."""
        nobody = np.zeros(len(self.examples), bool)
        taught = [self._taught(fold) for fold in self._folds]
        factors, held_out = self._stacked(
            lambda index, fold: [term.logits(self.examples[fold]) for term in taught[index]]
        )
        model = _weighed(self._taught(nobody), factors)
        if not len(self.unlabelled):
            return Fitted(model, np.zeros((0, self.marks.shape[1])), held_out)

        def adapted(index: int, fold: Mask) -> list[Floats]:
            clusters = self._adapted(_weighed(taught[index], factors), fold)
            return [logits[len(self.unlabelled) :] for logits in clusters.own]

        second, held_out = self._stacked(adapted)
        clusters = self._adapted(model, nobody)
        own = np.stack(clusters.own, axis=-1) @ (np.ones(2) if second is None else second)
        return Fitted(_weighed(clusters.terms, second), own, held_out)

    def _taught(self, without: Mask) -> list[Linear]:
        if without.all():
            labels, size = self.directions.shape
            return [Linear(1, np.zeros((size + 1, labels), np.float32))]
        examples, right = self.examples[~without], self._right[~without]
        return from_examples(examples, right, self.directions, self._trust(examples, right))

    def _adapted(self, model: Linear, without: Mask) -> Clusters:
        """The examples that are left out come last among the unlabelled texts."""
        examples, right = self.examples[~without], self._right[~without]
        labels = self._trust(examples, right) * self.directions
        unlabelled = self.unlabelled + self.examples[without]
        return from_unlabelled(model, unlabelled, examples, right, labels, self.spare)

    def _stacked(
        self, logits_of: Callable[[int, Mask], list[Floats]]
    ) -> tuple[Floats | None, Floats | None]:
        """The terms' factors, and the examples' held-out logits."""
        if not self._folds:
            return None, None
        parts = [np.stack(logits_of(*fold), axis=-1) for fold in enumerate(self._folds)]
        order = np.concatenate([np.flatnonzero(fold) for fold in self._folds])
        logits = np.concatenate(parts)[np.argsort(order)]
        stack = Stack(logits, self._right, self._weights(), self.examples.independent)
        return stack.factors(), stack.held_out(self._folds)

    def _weights(self) -> Floats:
        """Left out, a label's only example stands for any labels that have none."""
        counts = self.marks.sum(axis=0)
        alone = self.marks[:, counts == 1].any(axis=1) & (not self.examples.independent)
        return np.where(alone, min((counts == 0).sum() / max(alone.sum(), 1), 1), 1.0)

    def _trust(self, examples: Rows, right: Floats) -> float:
        """The chance that the zero-shot answers beat guessing, given how they did on examples."""
        taught = right.sum(axis=0) > 0
        if not taught.any():
            return 1.0
        expected = examples.expected(among=taught)
        if examples.independent:
            shares = expected / np.maximum(expected.mean(axis=0), 1e-9)
            gains = shares[right > 0]
        else:
            gains = (expected * right).sum(axis=1) * taught.sum()
        prior = -_PRIOR_TRUST if self.coded else _PRIOR_TRUST
        # Half of the time even a good model only guesses, so no one example can decide.
        log_odds = prior + np.log((gains + 1) / 2).sum()
        return float(sigmoid(log_odds))

    @cached_property
    def _folds(self) -> list[Mask]:
        folds = folds_of(self.marks)
        can_teach = all(self.marks[~fold].any() for fold in folds)
        return folds if can_teach else []

    @cached_property
    def _right(self) -> Floats:
        """Where only one label can be given, an example with several shares itself among them."""
        marks = self.marks.astype(np.float32)
        return marks if self.examples.independent else marks / marks.sum(axis=1, keepdims=True)


def _weighed(terms: list[Linear], factors: Floats | None) -> Linear:
    return Linear.sum(terms, np.ones(len(terms)) if factors is None else factors)
