"""Raw scores on one scale, and all else that the formulas read. No weight is involved."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from zlavi import Floats, Mask, Scores
from zlavi_fusion.constants import spread_key

_WORDS = "words"


@dataclass(frozen=True)
class Signals:
    """Every array but `roles` runs through the rows."""

    roles: tuple[str, ...]
    votes: Floats
    """Rows by options by roles: scores in spreads, measured from the row's mean."""
    voted: Mask
    """Rows by roles."""
    relevance: Floats
    """Similarity in spreads, measured from an unrelated option where the scorer knows of one."""
    anchored: Mask
    """The rows whose scorer does."""
    words: Floats
    options: Mask
    catch_all: Mask
    ranks: Floats
    independent: Mask

    @classmethod
    def of(cls, scores: Scores, spreads: Mapping[str, float]) -> Self:
        """Scorers of one role are averaged, so that agreeing adds no confidence."""
        roles = tuple(sorted({card.role for card in scores.cards.values()} - {_WORDS}))
        shape = scores.options.shape
        votes, voters = np.zeros((*shape, len(roles))), np.zeros((shape[0], len(roles)))
        relevance, anchored = np.zeros(shape), np.zeros(shape[0], bool)
        words: Floats = np.zeros(shape)
        for name, card in scores.cards.items():
            values = _in_spreads(scores, name, spreads)
            if card.role == _WORDS:
                words = values
                continue
            votes[..., roles.index(card.role)] += scores.centred(values)
            voters[:, roles.index(card.role)] += scores.voted(name)
            if card.scale == "relevance":
                anchored = anchored | scores.voted(name)
                relevance = np.where(scores.voted(name)[:, None], values, relevance)
            elif not anchored.all():
                # The mean option stands in for an unrelated one, and for a lone option, zero.
                lone = scores.options.sum(axis=1, keepdims=True) == 1
                guess = np.where(lone, values, scores.centred(values))
                unset = ~anchored & ~relevance.any(axis=1)
                relevance = np.where(unset[:, None], guess, relevance)
        votes /= np.maximum(voters, 1)[:, None]
        layout = scores.options, scores.catch_all, scores.ranks, scores.independent
        return cls(roles, votes, voters > 0, relevance, anchored, words, *layout)

    def rows(self, chosen: Mask) -> Self:
        """The signals of some rows."""
        arrays = (getattr(self, one.name)[chosen] for one in fields(self)[1:])
        return type(self)(self.roles, *arrays)

    @cached_property
    def named(self) -> Mask:
        """The options that are no catch-all."""
        return self.options & ~self.catch_all

    @cached_property
    def features(self) -> dict[str, Floats]:
        """What is known of each row before its scores are weighed, near zero for a usual one."""
        named = np.where(self.named, self.relevance, np.nan)
        best = np.nanmax(named, axis=1, keepdims=True)
        return {
            "constant": np.ones_like(best),
            "relevance": np.clip(best, -1, 4) - 1.5,
            "remoteness": np.clip(-1 - best, 0, 4),
            "lead": np.minimum(best - np.nanmean(named, axis=1, keepdims=True), 4) - 1.5,
            "labels": np.log(self.named.sum(axis=1, keepdims=True) / 8),
        }

    @cached_property
    def rivals(self) -> Floats:
        """A soft maximum of a row's relevances, and of one that any label must beat."""
        weights = np.exp(1.5 * np.clip(self.relevance, -20, 20)) * self.named
        soft: Floats = np.log(weights.sum(axis=1, keepdims=True) + np.exp(1.5)) / 1.5
        return soft


def _in_spreads(scores: Scores, name: str, spreads: Mapping[str, float]) -> Floats:
    card, values = scores.cards[name], scores.filled(name)
    spread: Floats | float | None = card.spread or spreads.get(spread_key(card))
    if not spread:
        deviations = scores.centred(values)
        spread = np.sqrt(np.mean(deviations**2, axis=1, where=scores.options, keepdims=True))
    scaled: Floats = values / np.where(spread, spread, 1)
    return scaled
