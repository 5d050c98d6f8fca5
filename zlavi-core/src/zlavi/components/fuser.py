"""Fusers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar, Self

import numpy as np

from zlavi.components.base import Component
from zlavi.data.arrays import Floats, Indices
from zlavi.data.beliefs import Beliefs
from zlavi.data.scores import Card, Scores


class Fuser(Component, ABC):
    """Turns raw scores into probabilities. It needs no model."""

    calibrated: ClassVar[bool] = False
    """Whether its probabilities can be taken at their word. If not, no scorer is ever skipped."""

    @abstractmethod
    def fuse(self, scores: Scores) -> Floats:
        """Probabilities, as rows by options, with zero where a row has fewer options."""

    def beliefs(self, scores: Scores) -> Beliefs:
        """By default some option always fits. With several, so does any half as likely as it."""
        shares = self.fuse(scores)
        alone = 2 / 3 * shares / shares.max(axis=1, keepdims=True)
        return Beliefs(np.where(scores.independent[:, None], alone, shares), np.ones(len(shares)))

    def margin(self, card: Card, kind: str, options: int) -> float:
        """How far below the best, in log-probability, an option is worth this scorer's time."""
        return math.log(10)

    def needs_spread(self, card: Card) -> bool:
        """Whether to measure `card.spread` for this scorer before fusing."""
        return False

    def learn(self, examples: Scores, right: Indices) -> Self:
        """A copy whose options are fitted to labelled examples."""
        return self

    def learns_from(self, kinds: Collection[str]) -> bool:
        """Whether `learn` has a use for examples of these kinds, which every scorer must score."""
        return type(self).learn is not Fuser.learn
