"""Learners."""

from abc import ABC, abstractmethod
from typing import Self

from zlavi.components.base import Component
from zlavi.data.arrays import Mask
from zlavi.data.beliefs import Beliefs, Evidence


class Learner(Component, ABC):
    """Learns one set of labels from the user's rows, and revises what the fuser believes."""

    @abstractmethod
    def learn(self, examples: Evidence, right: Mask, unlabelled: Evidence) -> Self:
        """A copy that has learnt. `right` is examples by options. Either may have no rows."""

    @abstractmethod
    def revise(self, rows: Evidence) -> Beliefs:
        """Better beliefs about some rows. With `--adapt`, they are the unlabelled ones."""
