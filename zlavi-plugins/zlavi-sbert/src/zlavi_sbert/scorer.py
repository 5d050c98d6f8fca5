"""Equation 4: the cosine between a text and each option."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

import zlavi
from zlavi_sbert.pooling import BareEncoder, Pooling, read_bare_encoder
from zlavi_sbert.prompts import Prefixes, read_prefixes
from zlavi_torch import LeanText, Model, TextEncoder

if TYPE_CHECKING:
    import torch


@dataclass
class SentenceScorer(Model, TextEncoder, zlavi.Scorer):
    """Scores with any sentence-transformers model, or any plain encoder."""

    model: str = "sentence-transformers/all-mpnet-base-v2"
    pooling: Pooling | None = None
    """By default the model's own, or the mean for a plain encoder."""
    whole_texts: bool = True
    """Average a long text's windows, rather than cut it at the model's limit."""

    caches_itself = True

    @cached_property
    def card(self) -> zlavi.Card:
        """Cosines of the similarity view."""
        card = self.describe("similarity", "cosine")
        return replace(card, precision="int8") if self.quantised else card

    @cached_property
    def fingerprint(self) -> object:
        """The weights, precision and pooling."""
        return [self.checkpoint, self.runtime.precision, self.pooling]

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """Average the cosines of each question's phrasings."""
        views = [question.similarity for question in questions]
        return zlavi.similarities(views, self.text_vectors, self.option_vectors)

    def embed(self, questions: Sequence[zlavi.Question]) -> zlavi.Floats:
        """The embedding of each question's text."""
        return np.array(self.text_vectors([question.text for question in questions]))

    def text_vectors(self, texts: Sequence[str]) -> list[zlavi.Floats]:
        """Embed texts after the model's prompt for them."""
        prefix = self._prefixes.text
        return self.embed_texts([prefix + text for text in texts], whole=self.whole_texts)

    def option_vectors(self, options: Sequence[str]) -> list[zlavi.Floats]:
        """Embed options after the model's prompt for them."""
        prefix = self._prefixes.option
        return self.embed_texts([prefix + option for option in options], whole=self.whole_texts)

    @property
    def text_limit(self) -> int:
        """The length that the model was tuned for."""
        if self._bare is None:
            return int(self._library_model.max_seq_length or self.max_tokens)
        most = self.lean.limit if self.lean else self.max_tokens
        return min(self._bare.max_tokens or most, most)

    @property
    def quantised(self) -> bool:
        """Only the default's encoders are."""
        return self.runtime.int8 and self.lean is not None

    def count_tokens(self, texts: list[str]) -> list[int]:
        """Count with the model's tokenizer."""
        if self.lean:
            return self.lean.count_tokens(texts)
        return [len(ids) for ids in self.tokenizer(texts, verbose=False)["input_ids"]]

    def encode_texts(self, texts: list[str]) -> torch.Tensor:
        """Run the encoder and pool its last layer."""
        if self.lean:
            return self.lean.encode(texts, self.text_limit)
        if self._bare is None:
            embeddings: torch.Tensor = self._library_model.encode(
                texts, batch_size=len(texts), convert_to_tensor=True, show_progress_bar=False
            )
            return embeddings
        inputs = self.tokenizer(
            texts,
            padding=True,
            padding_side="right",
            truncation=True,
            max_length=self.text_limit,
            return_tensors="pt",
        ).to(self.runtime.device)
        states: torch.Tensor = self._encoder(**inputs).last_hidden_state
        if self._bare.pooling == "cls":
            return states[:, 0]
        mask: torch.Tensor = inputs["attention_mask"]
        return (states.float() * mask[..., None]).sum(dim=1)  # It points the same way as the mean.

    @cached_property
    def lean(self) -> LeanText | None:
        """It pools by the mean."""
        return None if self.pooling == "cls" else super().lean

    @cached_property
    def _prefixes(self) -> Prefixes:
        checkpoint = self.checkpoint
        key = "prefixes", checkpoint
        return self.context.cache.fact(key, Prefixes, lambda: read_prefixes(checkpoint))

    @cached_property
    def _bare(self) -> BareEncoder | None:
        with self.checkpoint.explaining():
            return read_bare_encoder(self.checkpoint, self.pooling)

    @cached_property
    def _encoder(self) -> Any:
        from transformers import AutoModel

        return self.load(AutoModel, unused=("pooler.",))

    @cached_property
    def _library_model(self) -> Any:
        with self.checkpoint.loading():
            from sentence_transformers import SentenceTransformer

            # The small files, and the weights of the steps that follow the encoder.
            self.checkpoint.folder()
            self.checkpoint.folder("*/model.safetensors", "*/pytorch_model.bin")
            folder = self.checkpoint.with_weights(self.context.progress)
            model = SentenceTransformer(str(folder), device=self.runtime.device)
            return self.runtime.prepare(model.to(self.runtime.dtype))
