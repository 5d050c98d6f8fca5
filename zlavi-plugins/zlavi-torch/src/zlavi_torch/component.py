"""The bases of components that run a network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from msgspec import Meta

import zlavi
from zlavi_torch.batching import Batcher
from zlavi_torch.runtime import Runtime

_LARGEST_BATCH = 16
_BYTES_FOR_A_PICTURE = 1_500_000_000  # With its share of the weights, which grow with the card.
_SHARED_MEMORY_BATCH = 2  # A Mac swaps long before it refuses a batch.


class TorchComponent(zlavi.Component):
    """Runs on the device and in the precision that the user chose."""

    @cached_property
    def runtime(self) -> Runtime:
        """The device and precision."""
        return Runtime.of(self.context)

    @cached_property
    def batcher(self) -> Batcher:
        """Batches for its network."""
        return Batcher(self.runtime.token_budget, self.context.progress, f"Scoring ({self.name})")


@dataclass
class TorchGenerator(TorchComponent, zlavi.Generator, ABC):
    """A generator that draws in smaller batches if memory runs out."""

    batch: Annotated[int, Meta(ge=1, le=1024)] | None = field(default=None, kw_only=True)
    """Pictures to draw at once."""

    @abstractmethod
    def draw_together(self, prompts: list[zlavi.Prompt]) -> Sequence[zlavi.Picture | None]:
        """Draw one batch."""

    @property
    def batch_size(self) -> int:
        """As many as the device has memory for. One picture already keeps a processor busy."""
        if self.batch:
            return self.batch
        if self.runtime.memory is None:
            return 1 if self.runtime.on_cpu else _SHARED_MEMORY_BATCH
        return min(max(self.runtime.memory // _BYTES_FOR_A_PICTURE, 1), _LARGEST_BATCH)

    @cached_property
    def batcher(self) -> Batcher:
        """Its progress is silent, since `Generator` already shows a bar."""
        return Batcher(self.batch_size, zlavi.Progress(), f"Drawing ({self.name})")

    def draw(self, prompts: Sequence[zlavi.Prompt]) -> list[zlavi.Picture | None]:
        """A picture for each prompt."""
        batches = self.batcher.run(dict.fromkeys(prompts, 1), self.draw_together)
        drawn = {prompt: picture for batch in batches for prompt, picture in batch.items()}
        return [drawn[prompt] for prompt in prompts]
