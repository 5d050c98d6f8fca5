"""Pooling the imaginers' candidates and keeping the top K.

Hubs spoil both directions of a match: some pictures are near every text, and some captions near
every picture. Where a text is pictured, its captions compete, so each picture is measured from its
gallery's centre. Where options are pictured, the pictures compete, so each pays its hubness.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

import zlavi

Side = Literal["text", "options"]
_MATCH_TEMPERATURE = 0.02
_DIGITS = 6
# Pictures are far nearer to each other than to captions. This gives both scores one spread.
_PICTURE_TO_CAPTION = 0.15


@dataclass(frozen=True)
class Selection:
    """All candidates for one text. The arrays run through the imaginers in turn."""

    text: str
    ids: dict[str, Sequence[str]]
    """Picture ids by imaginer."""
    vectors: zlavi.Floats
    """Each picture's score is its product with a text's `with_constant` embedding."""
    match: zlavi.Floats
    weight: zlavi.Floats

    @property
    def mean(self) -> zlavi.Floats:
        """The one vector that stands for the kept pictures, as equation 6 is linear."""
        mean: zlavi.Floats = self.weight @ self.vectors
        return mean if self.weight.size else mean * np.nan

    def imaginations(
        self, against: zlavi.Floats | None = None, option: int | None = None, share: float = 1
    ) -> Iterator[zlavi.Imagination]:
        """The record of each imaginer's candidates, with their scores against some vectors."""
        scores = np.zeros(0) if against is None else self.vectors @ against.T
        start = 0
        for imaginer, ids in self.ids.items():
            own = slice(start, start + len(ids))
            start = own.stop
            match, weight, rows = (
                values[own].astype(float).round(_DIGITS).tolist()
                for values in (self.match, share * self.weight, scores)
            )
            yield zlavi.Imagination(self.text, imaginer, list(ids), match, weight, option, rows)


@dataclass(frozen=True)
class Selector:
    """Finds the pictures that stand for texts."""

    encoder: zlavi.Encoder
    imaginers: Sequence[zlavi.Imaginer]
    keep: int
    refine: bool
    """Without it, the top K count equally and as they are, as in the paper."""

    @cached_property
    def by_keyword(self) -> bool:
        """Whether pictures are found without the text tower. Pooled imaginers need its match."""
        first, *others = self.imaginers
        return self.refine and not others and first.searches_by_keyword(self.encoder)

    def with_constant(self, texts: Sequence[str]) -> zlavi.Floats:
        """Text embeddings with a last coordinate of one, which picks up a picture's penalty."""
        return np.pad(self.encoder.queries(texts), [(0, 0), (0, 1)], constant_values=1)

    def counterparts(self, texts: Sequence[str], side: Side) -> zlavi.Floats:
        """What the pictures on a side are compared with.

        By keyword, a row's text never enters the text tower: its own pictures stand for it.
        """
        if side == "text" or not self.by_keyword:
            return self.with_constant(texts)
        means = np.array([selection.mean for selection in self.select(texts, "text")])
        return _PICTURE_TO_CAPTION * zlavi.unit(means)

    def select(self, texts: Sequence[str], side: Side) -> Iterator[Selection]:
        """The pictures of each text, which stands on this side of its question."""
        if self.by_keyword:
            return self._select_by_keyword(texts)
        return self._select_by_embedding(texts, side)

    def _select_by_keyword(self, texts: Sequence[str]) -> Iterator[Selection]:
        (imaginer,) = self.imaginers
        for text, found in zip(texts, imaginer.candidates(texts, self.encoder), strict=True):
            vectors = np.column_stack(
                [np.asarray(found.vectors) - found.centre, [0] * len(found.ids)]
            )
            match = np.asarray(found.match)
            yield Selection(text, {imaginer.name: found.ids}, vectors, match, self._weights(match))

    def _select_by_embedding(self, texts: Sequence[str], side: Side) -> Iterator[Selection]:
        queries = self.encoder.queries(texts)
        offers = [imaginer.candidates(texts, self.encoder) for imaginer in self.imaginers]
        for text, query, *found in zip(texts, queries, *offers, strict=True):
            ids = {one.name: some.ids for one, some in zip(self.imaginers, found, strict=True)}
            arrays = [np.reshape(some.vectors, (-1, len(query))) for some in found]
            vectors = np.concatenate(arrays)
            penalty = self.encoder.hubness(vectors)
            match = vectors @ query - penalty
            if side == "text" and self.refine:
                pairs = zip(arrays, found, strict=True)
                vectors = np.concatenate([array - some.centre for array, some in pairs])
            with_penalty = np.column_stack([vectors, -penalty])
            yield Selection(text, ids, with_penalty, match, self._weights(match))

    def _weights(self, match: zlavi.Floats) -> zlavi.Floats:
        weights = np.zeros(len(match))
        kept = np.argsort(-match, kind="stable")[: self.keep]
        if len(kept):
            temperature = _MATCH_TEMPERATURE if self.refine else np.inf
            weights[kept] = zlavi.softmax(match[kept].astype(float) / temperature)
        return weights
