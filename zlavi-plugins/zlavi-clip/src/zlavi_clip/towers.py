"""What a back end provides: a text tower and a vision tower."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

import zlavi
from zlavi_torch import TextEncoder

if TYPE_CHECKING:
    import torch
    from PIL.Image import Image


@dataclass
class Towers(TextEncoder):
    """Embeds texts and pictures in one space."""

    keep: Annotated[int, Meta(ge=1)] = field(default=20, kw_only=True)
    """The paper's K: how many of the pooled candidates count."""
    refine: bool = field(default=True, kw_only=True)
    """Use whole texts, hub correction, weights by match and the text signal."""

    @property
    @abstractmethod
    def card(self) -> zlavi.Card:
        """The card of its picture scorer."""

    @abstractmethod
    def encode_images(self, images: list[Image]) -> torch.Tensor:
        """One batch of embeddings."""
