"""Running the default encoders without transformers, whose import takes longer than a small job."""

from __future__ import annotations

import json
import math
import string
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import zlavi
from zlavi_torch.batching import padded
from zlavi_torch.checkpoint import Checkpoint
from zlavi_torch.runtime import Runtime

if TYPE_CHECKING:
    import tokenizers
    import torch

# Only for these is it tested that the tokens and embeddings are those of transformers.
_TESTED = {
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "google/siglip-base-patch16-224",
}
# A SigLIP checkpoint leaves these to its class.
_SIGLIP = {
    "num_hidden_layers": 12,
    "max_position_embeddings": 64,
    "layer_norm_eps": 1e-6,
    "pad_token_id": 1,
}
# SigLIP learnt without punctuation, and its tokenizer.json misses a few marks.
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


@dataclass
class LeanText:
    """The text side of one of those models. With `auto` precision, it may multiply in int8."""

    checkpoint: Checkpoint
    runtime: Runtime
    progress: zlavi.Progress

    @classmethod
    def of(
        cls, checkpoint: Checkpoint, runtime: Runtime, progress: zlavi.Progress
    ) -> LeanText | None:
        """None for any other model."""
        return cls(checkpoint, runtime, progress) if checkpoint.name in _TESTED else None

    @property
    def limit(self) -> int:
        """The most tokens that it can read."""
        return int(self._config["max_position_embeddings"])

    def count_parameters(self) -> int:
        """Those of the whole checkpoint."""
        slices = map(self._file.get_slice, self._file.keys())
        return sum(math.prod(one.get_shape()) for one in slices if "F" in one.get_dtype())

    def count_tokens(self, texts: list[str]) -> list[int]:
        """Special ones included."""
        self._tokenizer.no_truncation()
        return [len(encoding) for encoding in self._tokenize(texts)]

    def encode(self, texts: list[str], limit: int) -> torch.Tensor:
        """A vector for each text, not yet of length one. BERT's is the sum over its tokens."""
        self._tokenizer.enable_truncation(limit)
        rows = [encoding.ids for encoding in self._tokenize(texts)]
        device, padding = self.runtime.device, self._config["pad_token_id"]
        if self._is_siglip:
            full = [row + [padding] * (limit - len(row)) for row in rows]
            embeddings: torch.Tensor = self._network(padded(full, padding, device))
            return embeddings
        mask = padded([[1] * len(row) for row in rows], 0, device).bool()
        states: torch.Tensor = self._network(padded(rows, padding, device), mask)
        return (states.float() * mask[..., None]).sum(dim=1)

    def _tokenize(self, texts: list[str]) -> list[tokenizers.Encoding]:
        if self._is_siglip:
            texts = [text.translate(_NO_PUNCTUATION) for text in texts]
        return self._tokenizer.encode_batch_fast(texts)

    @property
    def _is_siglip(self) -> bool:
        return "siglip" in self.checkpoint.name

    @cached_property
    def _config(self) -> dict[str, Any]:
        with self.checkpoint.explaining():
            config: dict[str, Any] = json.loads(
                (self.checkpoint.folder() / "config.json").read_bytes()
            )
        return _SIGLIP | config["text_config"] if self._is_siglip else config

    @cached_property
    def _tokenizer(self) -> tokenizers.Tokenizer:
        from tokenizers import Tokenizer

        with self.checkpoint.explaining():
            tokenizer = Tokenizer.from_file(str(self.checkpoint.file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A literal "</s>" in a text stays text.
        return tokenizer

    @cached_property
    def _file(self) -> Any:
        from safetensors import safe_open

        folder = self.checkpoint.with_weights(self.progress)
        with self.checkpoint.explaining():
            return safe_open(folder / "model.safetensors", "pt")

    @cached_property
    def _network(self) -> torch.nn.Module:
        from zlavi_torch.towers import Bert, Parts, SiglipText

        parts = Parts(self._file.get_tensor, self._config, self.runtime.dtype)
        with (
            self.checkpoint.explaining(),
            self.progress.track(f"Loading {self.checkpoint.name}", None),
        ):
            network = SiglipText(parts) if self._is_siglip else Bert(parts)
            return self.runtime.prepare(network, quantised=self.runtime.int8)
