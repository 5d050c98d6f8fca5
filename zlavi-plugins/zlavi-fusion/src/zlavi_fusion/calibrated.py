"""The default fusion: put every scorer on one scale, then add them up as log-odds."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

import zlavi
from zlavi import Card, Floats, Mask, Scores
from zlavi_fusion.constants import Constants, Recipe, read_constants, shipped_constants, spread_key
from zlavi_fusion.formulas import believe, role_weights
from zlavi_fusion.logit import fit_weights
from zlavi_fusion.signals import Signals

_PRIOR_STRENGTH = 4.0
_NEARLY_FREE = 2
"""A scorer that costs no more than this, after one that costs 1, is not worth skipping."""
_FEW_OPTIONS = 10
"""Among more, labels are too fine for the text tower, and it changes ever fewer answers."""
_KINDS_WITHOUT_SHARED_LABELS = ("choice", "sense", "property")


@dataclass
class CalibratedFuser(zlavi.Fuser):
    """Weights depend on the kind of question and on which roles voted, never on other rows."""

    emphasis: dict[str, float] = field(default_factory=dict)
    """A factor on the stored weight of each role. `--examples` fits it."""
    constants: Path | None = None
    """A file of constants to use in place of the shipped ones."""

    calibrated = True

    def fuse(self, scores: Scores) -> Floats:
        """See `beliefs`."""
        return self.beliefs(scores).probabilities

    def beliefs(self, scores: Scores) -> zlavi.Beliefs:
        """Each kind of question has its own recipe."""
        probabilities, fit = np.zeros(scores.options.shape), np.ones(len(scores.ids))
        for kind, rows, signals in self._by_kind(scores):
            found = believe(signals, self._recipe(kind), self._constants.alone, self.emphasis)
            probabilities[rows], fit[rows] = found
        # Only a lone label is a yes-or-no question. A word's only sense is its sense.
        settled = np.isin(scores.kinds, _KINDS_WITHOUT_SHARED_LABELS) & np.equal(scores.widths, 1)
        probabilities[settled, 0] = 1
        return zlavi.Beliefs(probabilities, fit)

    def margin(self, card: Card, kind: str, options: int) -> float:
        """A role that was never measured gets the usual margin."""
        if card.role == "pictures" and card.stage <= _NEARLY_FREE:
            return math.inf
        margin = self._recipe(kind).margins.get(card.role, super().margin(card, kind, options))
        if card.role == "vision-text" and options > _FEW_OPTIONS:
            return margin * _FEW_OPTIONS / options
        return margin

    def needs_spread(self, card: Card) -> bool:
        """Only a model without a stored spread."""
        return spread_key(card) not in self._constants.spreads

    def learns_from(self, kinds: Collection[str]) -> bool:
        """Shared labels are left to the learner, if there are embeddings to learn them from."""
        return not self.context.embedder or any(
            one in _KINDS_WITHOUT_SHARED_LABELS for one in kinds
        )

    def learn(self, examples: Scores, right: zlavi.Indices) -> Self:
        """Move each role's emphasis as far as the examples justify."""
        every = Signals.of(examples, self._constants.spreads)
        parts = np.zeros(every.votes.shape)
        for kind, rows, signals in self._by_kind(examples):
            parts[rows] = signals.votes * role_weights(signals, self._recipe(kind))[:, None]
        prior = np.array([self.emphasis.get(role, 1.0) for role in every.roles])
        factors = fit_weights(parts, examples.options, right, prior, _PRIOR_STRENGTH)
        return replace(self, emphasis=dict(zip(every.roles, factors.tolist(), strict=True)))

    def _by_kind(self, scores: Scores) -> Iterator[tuple[str, Mask, Signals]]:
        signals = Signals.of(scores, self._constants.spreads)
        for kind in set(scores.kinds.tolist()):
            rows = scores.kinds == kind
            yield kind, rows, signals.rows(rows)

    def _recipe(self, kind: str) -> Recipe:
        """A plugin's own kind is weighed like a topic, but for the weights that it gives."""
        kinds, registry = self._constants.kinds, self.context.registry
        topic = kinds["topic"]
        recipe = kinds.get(kind) or Recipe(topic.weights, topic.margins)
        return msgspec.structs.replace(
            recipe,
            weights=recipe.weights | (registry.weights().get(kind, {}) if registry else {}),
            rest=recipe.rest or topic.rest,
            scale=recipe.scale or kinds["rating"].scale,
        )

    @cached_property
    def _constants(self) -> Constants:
        return read_constants(self.constants) if self.constants else shipped_constants()
