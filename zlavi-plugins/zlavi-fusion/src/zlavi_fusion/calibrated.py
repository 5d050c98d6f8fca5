"""The default fusion: put every scorer on one scale, then add them up as log-odds."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

import zlavi
from zlavi import Card, Floats, Scores
from zlavi_fusion.constants import Recipe, shipped_constants, spread_key
from zlavi_fusion.logit import fit_weights

_PRIOR_STRENGTH = 4.0


@dataclass
class CalibratedFuser(zlavi.Fuser):
    """Weights depend on the kind of question and on which roles voted, never on other rows."""

    emphasis: dict[str, float] = field(default_factory=dict)
    """A factor on the stored weight of each role. `--examples` fits it."""

    calibrated = True

    def fuse(self, scores: Scores) -> Floats:
        """Scorers of one role share its weight."""
        roles, parts = self._contributions(scores)
        return scores.softmax(parts @ [self.emphasis.get(role, 1.0) for role in roles])

    def margin(self, kind: str, card: Card) -> float:
        """A role that was never measured is always asked."""
        return self._recipe(kind).margins.get(card.role, np.inf)

    def learns_from(self, kinds: Collection[str]) -> bool:
        """Topics are left to the learner."""
        return set(kinds) != {"topic"}

    def learn(self, examples: Scores, right: zlavi.Indices) -> Self:
        """Move each role's emphasis as far as the examples justify."""
        roles, parts = self._contributions(examples)
        prior = np.array([self.emphasis.get(role, 1.0) for role in roles])
        factors = fit_weights(parts, examples.options, right, prior, _PRIOR_STRENGTH)
        return replace(self, emphasis=dict(zip(roles, factors.tolist(), strict=True)))

    def needs_spread(self, card: Card) -> bool:
        """Only a model without a stored spread."""
        return spread_key(card) not in shipped_constants().spreads

    def _recipe(self, kind: str) -> Recipe:
        kinds = shipped_constants().kinds
        return kinds.get(kind, kinds["any"])

    def _contributions(self, scores: Scores) -> tuple[list[str], Floats]:
        roles = sorted({card.role for card in scores.cards.values()})
        signals = np.zeros((*scores.options.shape, len(roles)))
        voters = np.zeros((len(signals), len(roles)))
        for name, card in scores.cards.items():
            signals[..., roles.index(card.role)] += _standardised(scores, name)
            voters[:, roles.index(card.role)] += scores.voted(name)
        given = self.context.registry.weights() if self.context.registry else {}
        weights = np.zeros(voters.shape)
        for kind in set(scores.kinds.tolist()):
            stored = self._recipe(kind).weights | given.get(kind, {})
            weights[scores.kinds == kind] = [stored.get(role, 0.5) for role in roles]
        return roles, signals * (weights / np.maximum(voters, 1))[:, None]


def _standardised(scores: Scores, name: str) -> Floats:
    card, centred = scores.cards[name], scores.centred(scores.filled(name))
    own = np.sqrt(np.mean(centred**2, axis=1, where=scores.options, keepdims=True))
    spread = card.spread or shipped_constants().spreads.get(spread_key(card))
    standardised: Floats = centred / np.maximum(spread or own, 1e-9)
    return standardised
