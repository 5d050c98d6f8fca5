"""Finding labels that are opposites, which an encoder puts side by side.

The difference between two opposites' embeddings runs along those of other opposites. That between
two topics does not, however close they are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

import zlavi

_KNOWN = {
    "positive": "negative", "yes": "no", "more": "less", "continue": "stop", "allow": "refuse",
    "correct": "wrong", "like": "dislike", "possible": "impossible", "with": "without",
    "success": "failure", "increase": "reduce", "present": "missing", "join": "leave",
    "kind": "cruel", "support": "oppose", "give": "take", "open": "shut", "genuine": "fake",
    "buying": "selling", "formal": "casual", "keep": "discard",
}  # fmt: skip
_LEAST_OVERLAP = 0.4
"""How much of a difference's length must lie in the span of the known ones."""
_LEAST_LIKENESS = 0.43
"""Opposites are alike in all but one way. "Praise" and "faulty product" differ in that one too."""
_CLOSE, _LEAST_OVERLAP_IF_CLOSE = 0.7, 0.3
"""Labels that an encoder can hardly tell apart need less to count as opposites."""


@dataclass
class Opposites:
    """Looks at labels through a scorer's embeddings."""

    embedder: zlavi.Scorer

    def among(self, labels: Sequence[str]) -> tuple[int, int] | None:
        """The indices of the two labels that are most clearly opposites, if any are."""
        vectors = self.embedder.embed_plain(labels)
        if vectors.shape[1] < 10 * len(_KNOWN):  # In so few dimensions, anything overlaps them.
            return None
        found = {}
        for one, other in combinations(range(len(labels)), 2):
            difference = zlavi.unit(vectors[one] - vectors[other])
            overlap = float(np.linalg.norm(self._span @ difference))
            likeness = float(vectors[one] @ vectors[other])
            least = _LEAST_OVERLAP_IF_CLOSE if likeness >= _CLOSE else _LEAST_OVERLAP
            if overlap >= least and likeness >= _LEAST_LIKENESS:
                found[one, other] = overlap
        return max(found, key=found.__getitem__, default=None)

    @cached_property
    def _span(self) -> zlavi.Floats:
        embed = self.embedder.embed_plain
        differences = embed(list(_KNOWN)) - embed(list(_KNOWN.values()))
        basis: zlavi.Floats = np.linalg.qr(differences.T)[0].T
        return basis
