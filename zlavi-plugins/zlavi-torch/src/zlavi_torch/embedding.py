"""Text embeddings, cached, with long texts used whole."""

from __future__ import annotations

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

import zlavi
from zlavi_torch.component import TorchComponent

if TYPE_CHECKING:
    import torch


class TextEncoder(TorchComponent, ABC):
    """A component that turns texts into unit vectors."""

    @property
    @abstractmethod
    def text_limit(self) -> int:
        """The most tokens that the model reads, special ones included."""

    @abstractmethod
    def count_tokens(self, texts: list[str]) -> list[int]:
        """The tokens in each text, special ones included, before any cut."""

    @abstractmethod
    def encode_texts(self, texts: list[str]) -> torch.Tensor:
        """One batch of embeddings. A text past the limit is cut."""

    @property
    def quantised(self) -> bool:
        """Whether it embeds texts with 8-bit products."""
        return False

    def padded_length(self, tokens: int) -> int:
        """How many positions the model computes for a text of this many tokens."""
        return min(tokens, self.text_limit)

    def embed_texts(self, texts: Sequence[str], *, whole: bool) -> list[zlavi.Floats]:
        """A vector for each text. With `whole`, a long one's is the mean over its windows."""
        identity = ["texts", self.fingerprint, whole, *(["int8"] if self.quantised else [])]
        shelf = self.context.cache.arrays("embeddings", identity)
        return shelf.through(texts, lambda missing: self._embed(missing, whole=whole))

    def _embed(self, texts: list[str], *, whole: bool) -> Iterator[dict[str, zlavi.Floats]]:
        counts = dict(zip(texts, self.count_tokens(texts), strict=True))
        too_long = [text for text in texts if counts[text] > self.text_limit]
        split = {text: self._windows(text, counts[text]) for text in too_long} if whole else {}
        self.context.counts[f"texts cut for {self.name}"] += len(too_long) - len(split)
        pieces = {text: count for text, count in counts.items() if text not in split}
        for windows in split.values():
            pieces.update(windows)

        vectors: dict[str, zlavi.Floats] = {}
        lengths = {piece: self.padded_length(count) for piece, count in pieces.items()}
        for batch in self.batcher.run(
            lengths, lambda some: self.unit_vectors(self.encode_texts(some))
        ):
            vectors |= batch
            yield {text: vector for text, vector in batch.items() if text in counts}
        means = {
            text: np.sum([count * vectors[window] for window, count in windows], axis=0)
            for text, windows in split.items()
        }
        yield {text: zlavi.unit(mean) for text, mean in means.items()}

    def _windows(self, text: str, tokens: int) -> list[tuple[str, int]]:
        """Pieces of about equal length that fit the model, each with its number of tokens."""
        if tokens <= self.text_limit or len(text) < 2:
            return [(text, tokens)]
        # The slack keeps the last few words from becoming a window of their own.
        width = 1.15 * len(text) / math.ceil(tokens / self.text_limit)
        pieces = textwrap.wrap(text, max(int(width), 1)) or [""]
        counted = zip(pieces, self.count_tokens(pieces), strict=True)
        return [window for piece, count in counted for window in self._windows(piece, count)]

    def unit_vectors(self, embeddings: torch.Tensor) -> zlavi.Floats:
        """Embeddings as float32 unit vectors. Overflowed ones must never reach the cache."""
        vectors: zlavi.Floats = embeddings.float().cpu().numpy()
        if not np.isfinite(vectors).all():
            raise zlavi.ZlaviError(
                f"{self.name} gave a non-finite embedding: try --precision fp32."
            )
        return zlavi.unit(vectors)
