"""Learners."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from zlavi.components.base import Component
from zlavi.data.arrays import Mask
from zlavi.data.beliefs import Beliefs, Evidence

_FOLDS = 5


class Learner(Component, ABC):
    """Learns one set of labels from the user's rows, and revises what the fuser believes."""

    @abstractmethod
    def learn(self, examples: Evidence, right: Mask, unlabelled: Evidence) -> Self:
        """A copy that has learnt. `right` is examples by options. Either may have no rows."""

    @abstractmethod
    def revise(self, rows: Evidence) -> Beliefs:
        """Better beliefs about some rows. With `--adapt`, they are `unlabelled` itself."""

    @cached_property
    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """What it has learnt. A saved classifier keeps these and the options, and nothing else."""
        return {}

    def holding(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """A copy with the same options that holds these arrays."""
        twin = copy.copy(self).within(self.context, self.name)
        vars(twin).update(arrays=arrays)
        return twin

    def cross_validate(self, examples: Evidence, right: Mask, unlabelled: Evidence) -> Beliefs:
        """Beliefs about each example, from a copy that learnt without it.

        It is called on the result of `learn`, with the same arguments.
        """
        probabilities, fit = (array.copy() for array in examples.beliefs)
        places = np.random.default_rng(0).permutation(len(right)) % _FOLDS
        for fold in (places == place for place in set(places.tolist())):
            if not fold.all():
                learnt = self.learn(examples.take(~fold), right[~fold], unlabelled)
                probabilities[fold], fit[fold] = learnt.revise(examples.take(fold))
        return Beliefs(probabilities, fit)

    def __getstate__(self) -> dict[str, Any]:
        """What it has learnt travels with its options."""
        return super().__getstate__() | {"arrays": self.arrays}
