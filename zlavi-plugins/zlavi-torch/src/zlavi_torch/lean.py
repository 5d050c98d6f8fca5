"""Running the default encoders without transformers, whose import takes longer than a small job."""

from __future__ import annotations

import json
import math
import string
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import zlavi
from zlavi_torch.batching import padded
from zlavi_torch.checkpoint import Checkpoint
from zlavi_torch.runtime import Runtime

if TYPE_CHECKING:
    import tokenizers
    import torch

# Only for these is it tested that the tokens and embeddings are those of transformers.
_FAMILIES = {
    "sentence-transformers/all-MiniLM-L6-v2": "bert",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "bert",
    "intfloat/e5-small-v2": "bert",
    "sentence-transformers/all-mpnet-base-v2": "mpnet",
    "google/siglip-base-patch16-224": "siglip",
}
_WEIGHTS = "model.safetensors"
# A SigLIP checkpoint leaves these to its class.
_SIGLIP = {
    "num_hidden_layers": 12,
    "max_position_embeddings": 64,
    "layer_norm_eps": 1e-6,
    "pad_token_id": 1,
}
# SigLIP learnt without punctuation, and its tokenizer.json misses a few marks.
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_EXAMPLE = "Heavy rain closed the roads, and 300 people left their homes. What happens next?"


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
        """None for any other model, and for a revision from before safetensors."""
        is_known = checkpoint.name in _FAMILIES and checkpoint.sizes(_WEIGHTS)
        return cls(checkpoint, runtime, progress) if is_known else None

    @property
    def limit(self) -> int:
        """The most tokens that it can read."""
        # MPNet keeps two positions for padding.
        return int(self._config["max_position_embeddings"]) - 2 * (self._family == "mpnet")

    def count_parameters(self) -> int:
        """Those of the whole checkpoint."""
        file = self._open()
        slices = map(file.get_slice, file.keys())
        return sum(math.prod(one.get_shape()) for one in slices if "F" in one.get_dtype())

    def count_tokens(self, texts: list[str]) -> list[int]:
        """Special ones included."""
        self._tokenizer.no_truncation()
        return [len(encoding) for encoding in self._tokenize(texts)]

    def encode(self, texts: list[str], limit: int) -> torch.Tensor:
        """A vector for each text, not yet of length one. An encoder's sums its tokens."""
        return self._encode(self._network, texts, limit)

    def _encode(self, network: torch.nn.Module, texts: list[str], limit: int) -> torch.Tensor:
        self._tokenizer.enable_truncation(limit)
        rows = [encoding.ids for encoding in self._tokenize(texts)]
        device, padding = self.runtime.device, self._config["pad_token_id"]
        if self._family == "siglip":
            full = [row + [padding] * (limit - len(row)) for row in rows]
            embeddings: torch.Tensor = network(padded(full, padding, device))
            return embeddings
        mask = padded([[1] * len(row) for row in rows], 0, device).bool()
        states: torch.Tensor = network(padded(rows, padding, device), mask)
        return (states.float() * mask[..., None]).sum(dim=1)

    def _tokenize(self, texts: list[str]) -> list[tokenizers.Encoding]:
        if self._family == "siglip":
            texts = [text.translate(_NO_PUNCTUATION) for text in texts]
        return self._tokenizer.encode_batch_fast(texts)

    @property
    def _family(self) -> str:
        return _FAMILIES[self.checkpoint.name]

    @cached_property
    def _config(self) -> dict[str, Any]:
        with self.checkpoint.explaining():
            config: dict[str, Any] = json.loads(
                (self.checkpoint.folder() / "config.json").read_bytes()
            )
        return _SIGLIP | config["text_config"] if self._family == "siglip" else config

    @cached_property
    def _tokenizer(self) -> tokenizers.Tokenizer:
        from tokenizers import Tokenizer

        with self.checkpoint.explaining():
            tokenizer = Tokenizer.from_file(str(self.checkpoint.file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A literal "</s>" in a text stays text.
        return tokenizer

    @cached_property
    def _weights(self) -> Path:
        return self.checkpoint.with_weights(self.progress) / _WEIGHTS

    def _open(self) -> Any:
        from safetensors import safe_open

        with self.checkpoint.explaining():
            return safe_open(self._weights, "pt")

    def _tensor(self, name: str) -> torch.Tensor:
        """Each has a mapping of its own, so that its pages are freed once it has been copied."""
        tensor: torch.Tensor = self._open().get_tensor(name)
        return tensor

    @cached_property
    def _network(self) -> torch.nn.Module:
        import torch

        from zlavi_torch.quantising import quantise_linear_layers
        from zlavi_torch.towers import Bert, Mpnet, Parts, SiglipText

        architecture = {"bert": Bert, "mpnet": Mpnet, "siglip": SiglipText}[self._family]
        # On a processor, the encoders are quicker and more exact with only their products in bf16.
        is_mixed = self.runtime.on_cpu and self._family != "siglip"
        dtype = torch.float32 if is_mixed else self.runtime.dtype
        self._open()  # Any download comes first, with its own bar.
        with (
            self.checkpoint.explaining(),
            self.progress.track(f"Loading {self.checkpoint.name}", None),
        ):
            network = architecture(Parts(self._tensor, self._config, dtype))
            if self.runtime.int8:
                run_example = partial(self._encode, network, [_EXAMPLE], self.limit)
                quantise_linear_layers(network, run_example)
            return self.runtime.prepare(network)
