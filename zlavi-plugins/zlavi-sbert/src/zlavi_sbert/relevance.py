"""One encoder's cosines, measured from those of labels that have nothing to do with the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files

import numpy as np

import zlavi
from zlavi_sbert.scorer import SentenceScorer

_NEAREST_UNRELATED, _NEAREST_SHARE = 3, 0.7
_JUNK = (
    "asdf qwer", "xxxx", "sdkfjh", "n/a", "none", "null", "NaN", "???", "....", "--", "0",
    "123 456", "lorem ipsum", "todo", "testing 123", "test entry", "dummy", "#VALUE!", "no comment",
)  # fmt: skip
_NEAREST_JUNK = 2
# In spreads. Nine real texts in ten are less like junk than this.
_JUNK_ALLOWANCE = 1.75
_REMEMBERED_VIEWS = 16

Wordings = tuple[tuple[str, ...], ...]
"""For each phrasing, its options."""


@dataclass
class Relevance:
    """Zero is as near as an unrelated label comes. One is the spread of cosines among labels."""

    encoder: SentenceScorer
    _labels: dict[Wordings, zlavi.Floats] = field(default_factory=dict)

    def of(self, texts: Sequence[str], wordings: Sequence[Wordings]) -> list[zlavi.Floats]:
        """For each text, the relevance of each of its options, averaged over their wordings."""
        vectors = self.vectors(texts)
        zero = self._zero(vectors)
        labels = self._embed_options(wordings)
        return [
            (labels[options] @ vector - floor) / self.spread
            for options, vector, floor in zip(wordings, vectors, zero, strict=True)
        ]

    def vectors(self, texts: Sequence[str]) -> zlavi.Floats:
        """The texts' embeddings."""
        return np.array(self.encoder.text_vectors(texts))

    def centred_vectors(self, texts: Sequence[str]) -> zlavi.Floats:
        """Unit vectors without the direction that all share, which in e5 is most of each."""
        return zlavi.unit(self.vectors(texts) - self._unrelated.mean(axis=0))

    @cached_property
    def spread(self) -> float:
        """How far cosines typically differ among the options of a text."""
        cosines = self._unrelated @ self._unrelated.T
        return float(cosines[np.triu_indices_from(cosines, 1)].std())

    def _zero(self, vectors: zlavi.Floats) -> zlavi.Floats:
        """Between all unrelated labels and the nearest. A text like junk starts lower."""
        unrelated = vectors @ self._unrelated.T
        mean, nearest = unrelated.mean(axis=1), _nearest(unrelated, _NEAREST_UNRELATED)
        usual = mean + _NEAREST_SHARE * (nearest - mean)
        junk = _nearest(vectors @ self._junk.T, _NEAREST_JUNK) - usual
        zero: zlavi.Floats = usual + 2 * np.maximum(junk - _JUNK_ALLOWANCE * self.spread, 0)
        return zero

    @cached_property
    def _junk(self) -> zlavi.Floats:
        return self.vectors(_JUNK)

    @cached_property
    def _unrelated(self) -> zlavi.Floats:
        names = files("zlavi_sbert").joinpath("unrelated.txt").read_text().splitlines()
        return np.array(self.encoder.option_vectors([f"The topic is {name}." for name in names]))

    def _embed_options(self, wordings: Sequence[Wordings]) -> dict[Wordings, zlavi.Floats]:
        """Most runs have one set of labels, so the last few stay in memory."""
        distinct = dict.fromkeys(wordings)
        missing = [one for one in distinct if one not in self._labels]
        texts = list(dict.fromkeys(text for one in missing for options in one for text in options))
        vectors = dict(zip(texts, self.encoder.option_vectors(texts), strict=True))
        found = self._labels | {
            one: np.mean([[vectors[text] for text in options] for options in one], axis=0)
            for one in missing
        }
        self._labels = dict(list(found.items())[-_REMEMBERED_VIEWS:])
        return found


def _nearest(cosines: zlavi.Floats, count: int) -> zlavi.Floats:
    mean: zlavi.Floats = np.sort(cosines, axis=1)[:, -count:].mean(axis=1)
    return mean
