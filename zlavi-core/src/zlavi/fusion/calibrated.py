"""The default fusion: put every scorer on one scale, then add them up as log-odds."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np

from zlavi.components.fuser import Fuser
from zlavi.data.arrays import Floats, Indices, Mask
from zlavi.data.scores import Card, Role, Scores
from zlavi.fusion.constants import WEIGHTED_ROLES, Constants, shipped_constants, spread_key
from zlavi.fusion.logit import fit_weights

_PRIOR_STRENGTH = 4.0


@dataclass
class CalibratedFuser(Fuser):
    """Weights depend on the kind of question and on which roles voted, never on other rows."""

    emphasis: dict[Role, float] = field(default_factory=dict)
    """A factor on the stored weight of each role. `--examples` fits it."""

    calibrated = True

    @property
    def constants(self) -> Constants:
        """The weights and spreads in force."""
        return shipped_constants()

    def fuse(self, scores: Scores) -> Floats:
        """Scorers of one role share its weight."""
        logits = self._contributions(scores) @ self._emphasis
        for name in _with_role(scores, "adaptation"):
            # Adaptation starts from the fused scores, so it takes their place.
            logits = np.where(scores.voted(name)[:, None], scores.filled(name), logits)
        return scores.softmax(logits)

    def learn(self, examples: Scores, right: Indices) -> Self:
        """Move each role's emphasis as far as the examples justify."""
        contributions = self._contributions(examples)
        factors = fit_weights(
            contributions, examples.options, right, self._emphasis, _PRIOR_STRENGTH
        )
        return replace(self, emphasis=dict(zip(WEIGHTED_ROLES, factors.tolist(), strict=True)))

    def needs_spread(self, card: Card) -> bool:
        """Only a model without a stored spread."""
        return spread_key(card) not in self.constants.spreads

    def signals(self, scores: Scores) -> tuple[Floats, Mask]:
        """Scores on the common scale as rows by options by roles, and which roles voted."""
        signals = np.zeros((*scores.options.shape, len(WEIGHTED_ROLES)))
        voters = np.zeros((len(signals), len(WEIGHTED_ROLES)))
        for column, role in enumerate(WEIGHTED_ROLES):
            for name in _with_role(scores, role):
                signals[..., column] += self._standardised(scores, name)
                voters[:, column] += scores.voted(name)
        return signals / np.maximum(voters, 1)[:, None], voters > 0

    def _standardised(self, scores: Scores, name: str) -> Floats:
        card, centred = scores.cards[name], scores.centred(scores.filled(name))
        own = np.sqrt(np.mean(centred**2, axis=1, where=scores.options, keepdims=True))
        spread = card.spread or self.constants.spreads.get(spread_key(card))
        standardised: Floats = centred / np.maximum(spread or own, 1e-9)
        return standardised

    def _contributions(self, scores: Scores) -> Floats:
        signals, voted = self.signals(scores)
        weights = np.zeros(voted.shape)
        for kind, pattern, rows in _alike(scores.kinds, voted):
            stored = self.constants.recipe(kind, set(compress(WEIGHTED_ROLES, pattern))).weights
            weights[rows] = [stored.get(role, 0) for role in WEIGHTED_ROLES]
        return signals * weights[:, None]

    @property
    def _emphasis(self) -> Floats:
        return np.array([self.emphasis.get(role, 1.0) for role in WEIGHTED_ROLES])


def _with_role(scores: Scores, role: Role) -> list[str]:
    return [name for name, card in scores.cards.items() if card.role == role]


def _alike(kinds: np.ndarray, voted: Mask) -> Iterator[tuple[str, Mask, Mask]]:
    """Each kind and pattern of voting roles that occurs, with its rows."""
    for kind in set(kinds.tolist()):
        for pattern in map(np.array, set(map(tuple, voted[kinds == kind].tolist()))):
            if pattern.any():
                yield kind, pattern, (kinds == kind) & (voted == pattern).all(axis=1)
