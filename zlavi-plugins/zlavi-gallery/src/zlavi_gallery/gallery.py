"""Recall from a fixed set of pictures, by embedding."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

import zlavi

_QUERIES_AT_ONCE = 64


class Contents(NamedTuple):
    """A gallery's pictures."""

    ids: list[str]
    vectors: zlavi.Floats
    centre: zlavi.Floats


class Gallery(zlavi.Imaginer, ABC):
    """Searches all its pictures exactly, in memory."""

    @property
    def default_count(self) -> int:
        """As many as the vision scorer keeps: a search gives the best ones first."""
        return 20

    @abstractmethod
    def embeddings(self, encoder: zlavi.Encoder) -> dict[str, zlavi.Floats]:
        """The embedding of each picture by id. It is asked once for each model."""

    def candidates(
        self, texts: Sequence[str], encoder: zlavi.Encoder
    ) -> Iterator[zlavi.Candidates]:
        """The nearest pictures to each text."""
        ids, vectors, centre = self.contents(encoder)
        key = repr(encoder.fingerprint)
        if key not in self._hubness:
            self._hubness[key] = encoder.hubness(vectors)
        for rows, _ in nearest(encoder.queries(texts), vectors, self.count, self._hubness[key]):
            yield zlavi.Candidates([ids[row] for row in rows], vectors[rows], centre)

    def contents(self, encoder: zlavi.Encoder) -> Contents:
        """All its pictures, as a model embeds them."""
        key = repr(encoder.fingerprint)
        if key not in self._contents:
            embeddings = self.embeddings(encoder)
            vectors = np.array(list(embeddings.values()), np.float32)
            self._contents[key] = Contents(list(embeddings), vectors, vectors.mean(axis=0))
        return self._contents[key]

    @cached_property
    def _contents(self) -> dict[str, Contents]:
        return {}

    @cached_property
    def _hubness(self) -> dict[str, zlavi.Floats]:
        return {}


def nearest(
    queries: zlavi.Floats, vectors: zlavi.Floats, count: int, penalty: zlavi.Floats | float = 0
) -> Iterator[tuple[zlavi.Indices, zlavi.Floats]]:
    """For each query, the rows of the vectors that match it best, best first, and how well."""
    count = min(count, len(vectors))
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        for match in queries[start : start + _QUERIES_AT_ONCE] @ vectors.T - penalty:
            rows = np.argpartition(-match, count - 1)[:count]
            rows = rows[np.argsort(-match[rows])]
            yield rows, match[rows]
