"""The embedding space that texts and pictures share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files

import numpy as np

import zlavi
from zlavi_clip.towers import Towers
from zlavi_torch import Batcher

_NEAREST_TEXTS = 4
_TOKENS_IN_A_PICTURE = 196
_DECODED_SIDE = 512
_JUST_TOO_LONG = range(240, 600)
_UNREADABLE = np.zeros(0, np.float32)


@dataclass
class Space:
    """A vision model as a `zlavi.Encoder`."""

    vision: Towers

    @property
    def card(self) -> zlavi.Card:
        """The model's card."""
        return self.vision.card

    @property
    def model(self) -> str:
        """The model's name."""
        return self.card.model

    @property
    def revision(self) -> str:
        """The version of its weights."""
        return self.card.revision

    @property
    def fingerprint(self) -> object:
        """All that determines its embeddings."""
        return self.vision.fingerprint

    def queries(self, texts: Sequence[str]) -> zlavi.Floats:
        """Text embeddings. A text that only just overflows is cut: a second window costs double."""
        cut = {text for text in texts if not self.vision.refine or len(text) in _JUST_TOO_LONG}
        vectors: dict[str, zlavi.Floats] = {}
        for whole, some in {False: sorted(cut), True: sorted(set(texts) - cut)}.items():
            vectors.update(zip(some, self.vision.embed_texts(some, whole=whole), strict=True))
        return np.array([vectors[text] for text in texts])

    def hubness(self, pictures: zlavi.Floats) -> zlavi.Floats:
        """How well each picture matches the everyday texts that are nearest to it."""
        if not self.vision.refine:
            return np.zeros(len(pictures), np.float32)
        nearest: zlavi.Floats = np.sort(pictures @ self._background.T)[:, -_NEAREST_TEXTS:].mean(1)
        return nearest

    @cached_property
    def everyday(self) -> zlavi.Floats:
        """The mean embedding of everyday texts."""
        mean: zlavi.Floats = self._background.mean(axis=0)
        return mean

    def embed_pictures(
        self, ids: Sequence[str], load: Callable[[str], zlavi.Picture]
    ) -> dict[str, zlavi.Floats]:
        """The embedding of each readable picture. The others are counted."""
        vision = self.vision

        def forward(batch: list[str]) -> list[zlavi.Floats]:
            images = {}
            for id_ in batch:
                with suppress(zlavi.UnreadablePictureError):
                    images[id_] = load(id_).open(_DECODED_SIDE)
            vectors: dict[str, zlavi.Floats] = {}
            if images:
                encoded = vision.unit_vectors(vision.encode_images([*images.values()]))
                vectors.update(zip(images, encoded, strict=True))
            return [vectors.get(id_, _UNREADABLE) for id_ in batch]

        def compute(missing: list[str]) -> Iterator[dict[str, zlavi.Floats]]:
            return self._batcher.run(dict.fromkeys(missing, _TOKENS_IN_A_PICTURE), forward)

        shelf = vision.context.cache.arrays("embeddings", ["pictures", self.fingerprint])
        vectors = dict(zip(ids, shelf.through(ids, compute), strict=True))
        readable = {id_: vector for id_, vector in vectors.items() if vector.size}
        vision.context.counts["unreadable pictures"] += len(vectors) - len(readable)
        return readable

    @cached_property
    def _batcher(self) -> Batcher:
        return replace(self.vision.batcher, description="Embedding pictures")

    @cached_property
    def _background(self) -> zlavi.Floats:
        return self.queries(files("zlavi_clip").joinpath("background.txt").read_text().splitlines())
