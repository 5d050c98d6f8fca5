"""The open_clip back end."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import zlavi
from zlavi_clip.vision import VisionModel
from zlavi_torch import Checkpoint

if TYPE_CHECKING:
    import torch
    from PIL.Image import Image


@dataclass
class OpenClipVision(VisionModel):
    """An open_clip architecture with a pretrained tag or a weights file."""

    model: str = "ViT-B-32-quickgelu/openai"
    """`ARCHITECTURE/TAG` or `ARCHITECTURE/FILE`."""

    def __post_init__(self) -> None:
        """Without weights open_clip would only warn, and score at random."""
        if not all(self.model.partition("/")):
            raise zlavi.InputError(
                f"open-clip needs ARCHITECTURE/WEIGHTS, like ViT-B-32/openai, not {self.model!r}."
            )

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """A tag names fixed weights. A file may change."""
        file = Path(self.model.partition("/")[2])
        if not file.is_file():
            return Checkpoint(self.model, "")
        return Checkpoint(
            self.model, f"{file.stat().st_size}-{file.stat().st_ctime_ns}", local=True
        )

    @cached_property
    def fingerprint(self) -> object:
        """The weights and precision."""
        return ["open-clip", self.checkpoint, self.runtime.precision]

    @cached_property
    def card(self) -> zlavi.Card:
        """Cosines between pictures and captions."""
        key = "parameters", self.checkpoint
        return zlavi.Card(
            role="pictures",
            scale="cosine",
            parameters=self.context.cache.fact(key, int, lambda: self._loaded[2]),
            model=self.model,
            revision=self.checkpoint.revision,
            precision=self.runtime.precision,
        )

    @property
    def text_limit(self) -> int:
        """The architecture's context length."""
        return int(self._tokenizer.context_length)

    def padded_length(self, tokens: int) -> int:
        """Every position is computed."""
        return self.text_limit

    def count_tokens(self, texts: list[str]) -> list[int]:
        """The tokenizers only give padded rows, so give them room and count what is not padding."""
        padding = self._tokenizer([""])[0, -1]
        rows = (self._tokenizer([text], len(text.encode()) + self.text_limit) for text in texts)
        return [int((row != padding).sum()) for row in rows]

    def encode_texts(self, texts: list[str]) -> torch.Tensor:
        """Run the text tower."""
        network, _, _ = self._loaded
        embeddings: torch.Tensor = network.encode_text(
            self._tokenizer(texts).to(self.runtime.device)
        )
        return embeddings

    def encode_images(self, images: list[Image]) -> torch.Tensor:
        """Preprocess as the weights prescribe, and run the vision tower."""
        import torch

        network, preprocess, _ = self._loaded
        pixels = torch.stack([preprocess(image) for image in images])
        embeddings: torch.Tensor = network.encode_image(
            pixels.to(self.runtime.device, self.runtime.dtype)
        )
        return embeddings

    @cached_property
    def _tokenizer(self) -> Any:
        with self.checkpoint.loading():
            return _library().get_tokenizer(self.model.partition("/")[0])

    @cached_property
    def _loaded(self) -> tuple[Any, Any, int]:
        """The network, its preprocessing and its size."""
        architecture, _, weights = self.model.partition("/")
        with self.checkpoint.loading():
            open_clip = _library()
            # OpenAI's weights need QuickGELU. With plain ViT-B-32 the library only warns.
            quick_gelu = open_clip.get_pretrained_cfg(architecture, weights).get(
                "quick_gelu", False
            )
            network, preprocess = open_clip.create_model_from_pretrained(
                architecture, weights, force_quick_gelu=quick_gelu
            )
            size = sum(weight.numel() for weight in network.parameters())
            return self.runtime.prepare(network.to(self.runtime.dtype)), preprocess, size


def _library() -> ModuleType:
    try:
        import open_clip
    except ImportError as error:
        raise zlavi.UnavailableError("open-clip needs: pip install open-clip-torch") from error
    library: ModuleType = open_clip
    return library
