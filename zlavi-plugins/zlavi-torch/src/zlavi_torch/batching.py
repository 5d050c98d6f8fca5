"""Batches of similar length under a token budget."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import zlavi
from zlavi_torch.quiet import quiet

if TYPE_CHECKING:
    import torch

Key = TypeVar("Key")
Value = TypeVar("Value")
_MOST_PADDING = 0.12
_FULL_SPEED_TOKENS = 256
# Only some of these have an exception type of their own.
_OUT_OF_MEMORY = re.compile(
    "out of memory"  # CUDA and MPS
    "|STATUS_ALLOC_FAILED"  # cuBLAS and cuDNN
    "|Invalid buffer size"  # One tensor that is too large for MPS
    "|can't allocate memory|bad_alloc"  # The processor
    "|not enough memory|bad allocation"  # The processor, on Windows
)


@dataclass
class Batcher:
    """Runs a model over inputs, and remembers a budget that had to shrink."""

    budget: int
    progress: zlavi.Progress
    description: str

    def run(
        self, lengths: Mapping[Key, int], forward: Callable[[list[Key]], Iterable[Value]]
    ) -> Iterator[dict[Key, Value]]:
        """Yield each batch's results by key, as `Shelf.through` wants them.

        The longest inputs go first, so that a lack of memory shows at once.
        """
        import torch

        keys = sorted(lengths, key=lambda key: -lengths[key])
        sizes = [max(lengths[key], 1) for key in keys]
        start = 0
        with self.progress.track(self.description, len(keys)) as advance:
            while start < len(keys):
                batch = keys[start : self._end(sizes, start)]
                try:
                    with torch.inference_mode(), quiet():
                        results = dict(zip(batch, forward(batch), strict=True))
                except (RuntimeError, MemoryError) as error:
                    self._shrink(error, len(batch), sizes[start])
                    continue
                start += len(batch)
                advance(len(batch))
                yield results

    def _end(self, sizes: list[int], start: int) -> int:
        """Stop at the budget, or sooner where the rest would be mostly padding."""
        longest = sizes[start]
        limit = min(len(sizes), start + max(self.budget // longest, 1))
        worthwhile = start + max(self.budget // 4, _FULL_SPEED_TOKENS) // longest + 1
        too_short = (1 - _MOST_PADDING) * longest
        return next((end for end in range(worthwhile, limit) if sizes[end] < too_short), limit)

    def _shrink(self, error: Exception, count: int, length: int) -> None:
        if not isinstance(error, MemoryError) and not _OUT_OF_MEMORY.search(str(error)):
            raise error
        if count == 1:
            raise zlavi.UnavailableError(
                f"{self.description}: out of memory on a single input. "
                "Try a smaller model, a lower --precision or another --device."
            ) from error
        self.budget = count * length // 2


def padded(rows: Sequence[Sequence[int]], fill: int, device: str | torch.device) -> torch.Tensor:
    """Rows of integers as one tensor, padded on the right."""
    import torch

    width = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], device=device)
