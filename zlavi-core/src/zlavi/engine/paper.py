"""The paper's fusion: equations 2 and 7 to 9."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from zlavi.components.fuser import Fuser
from zlavi.data.arrays import Floats, Indices
from zlavi.data.scores import VISION_ROLES, Card, Scores


@dataclass
class PaperFuser(Fuser):
    """A weighted sum of the language side's softmax and the vision side's."""

    weight: Annotated[float, Meta(ge=0, le=1)] | None = None
    """The vision side's weight. By default equation 9 derives it from the models' sizes."""
    sizes: dict[str, float] = field(default_factory=dict)
    """Parameter counts by model name, to use in place of the declared ones."""

    def fuse(self, scores: Scores) -> Floats:
        """Several scorers on one side are averaged."""
        vision = [name for name, card in scores.cards.items() if card.role in VISION_ROLES]
        language = [name for name in scores.cards if name not in vision]
        if not vision or not language:
            return _side(scores, vision or language)
        weight = self.weight
        if weight is None:
            # The vision scorers share one model.
            vision_size = max(self._size(scores.cards[name]) for name in vision)
            language_size = sum(self._size(scores.cards[name]) for name in language)
            weight = 1 / (1 + math.exp(-vision_size / language_size)) if language_size else 0.5
        return (1 - weight) * _side(scores, language) + weight * _side(scores, vision)

    def learn(self, examples: Scores, right: Indices) -> Self:
        """Choose the weight that gets most examples right, and the middle one among equals."""
        copies = [replace(self, weight=step / 20) for step in range(21)]
        hits = np.array([(copy.fuse(examples).argmax(axis=1) == right).sum() for copy in copies])
        best = np.flatnonzero(hits == hits.max())
        return copies[int(best[len(best) // 2])]

    def _size(self, card: Card) -> float:
        return self.sizes.get(card.model, card.parameters)


def _side(scores: Scores, names: list[str]) -> Floats:
    distributions = []
    for name in names:
        values = scores.filled(name)
        card = scores.cards[name]
        # The published figures take a second softmax over entailment's probabilities.
        if card.role == "entailment" and card.scale == "log-probability":
            values = scores.softmax(values)
        distributions.append(scores.softmax(values))
    mean: Floats = np.mean(distributions, axis=0)
    return mean
