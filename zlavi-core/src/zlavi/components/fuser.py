"""Fusers."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

from zlavi.components.base import Component
from zlavi.data.arrays import Floats, Indices
from zlavi.data.errors import InputError
from zlavi.data.scores import Card, Scores


class Fuser(Component, ABC):
    """Turns raw scores into probabilities. It needs no model."""

    calibrated: ClassVar[bool] = False
    """Whether its probabilities can be taken at their word. If not, no scorer is ever skipped."""

    @abstractmethod
    def fuse(self, scores: Scores) -> Floats:
        """Probabilities, as rows by options, with zero where a row has fewer options."""

    def learn(self, examples: Scores, right: Indices) -> Self:
        """A copy whose options are fitted to labelled examples."""
        raise InputError(f"The fuser {self.name!r} cannot learn from examples.")

    def needs_spread(self, card: Card) -> bool:
        """Whether to measure `card.spread` for this scorer before fusing."""
        return False
