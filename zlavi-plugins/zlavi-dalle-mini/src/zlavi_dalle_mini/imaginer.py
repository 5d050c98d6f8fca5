"""The imaginer. It knows what its pictures depend on without importing torch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, structs

import zlavi
from zlavi_torch import Checkpoint, Runtime, TorchGenerator

if TYPE_CHECKING:
    from zlavi_dalle_mini.painter import Painter

_REPOSITORY = "kuprel/min-dalle"
_PARAMETERS = {"mini": 0.44e9, "mega": 2.59e9}


@dataclass
class DalleMini(TorchGenerator):
    """Draws 256-pixel pictures with DALL-E Mini or Mega."""

    model: str = "mini"
    """Either "mini", "mega" or a folder."""
    guidance: Annotated[float, Meta(ge=0, le=100)] = 3.0
    """The paper's `cond_scale`, and min-dalle's `supercondition_factor`."""
    top_k: Annotated[int, Meta(ge=1, le=16_384)] = 50
    """The paper's script sets none, which in its library meant 50."""

    @cached_property
    def runtime(self) -> Runtime:
        """The chosen device, or the processor if the model is too large for it.

        Offloading would not help: the whole decoder runs for each of a picture's 256 tokens.
        """
        settings = self.context.settings
        runtime = Runtime.of(self.context)
        weights = runtime.bytes_for(_PARAMETERS.get(self.model, 0))
        if runtime.memory is None or runtime.has_room_for(weights):
            return runtime
        sizes = f"DALL-E {self.model} takes {weights / 1e9:.1f} GB of {runtime.memory / 1e9:.1f} GB"
        if settings.device == "auto":
            self.context.progress.notice(f"Drawing on the processor: {sizes} on the GPU.")
            on_processor = structs.replace(settings, device="cpu")
            return Runtime.of(replace(self.context, settings=on_processor))
        if weights > runtime.memory:
            raise zlavi.UnavailableError(f"{sizes} on {runtime.device}. Use --device auto.")
        return runtime

    @property
    def default_count(self) -> int:
        """Each picture takes 256 passes of the decoder."""
        return 1 if self.runtime.on_cpu else 8

    @cached_property
    def fingerprint(self) -> object:
        """The weights, precision and sampling settings."""
        weights = self._checkpoint, self._suffix
        sampling = self.guidance, self.top_k
        return ["dalle-mini", "captions", weights, self.runtime.precision, sampling]

    def prepare(self) -> None:
        """Load the networks."""
        _ = self._painter

    def draw_together(self, prompts: list[zlavi.Prompt]) -> list[zlavi.Picture]:
        """Sample each picture's tokens, then render them."""
        # Rounding depends on the batch's shape, and one changed token changes all that follow it.
        # So a short batch is filled up.
        full = prompts + prompts[-1:] * (self.batcher.budget - len(prompts))
        tokens = self._painter.sample(full, self.guidance, self.top_k)
        credit = f"Drawn by DALL-E mini ({self.model})"
        return [
            zlavi.Picture.from_image(self._painter.render(row), f"seed {prompt.seed}", credit)
            for prompt, row in zip(prompts, tokens, strict=False)
        ]

    @property
    def _suffix(self) -> str:
        """The hub keeps both sizes in one repository, with this after the names of Mini's files."""
        return "_mini" if self.model == "mini" else ""

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        if self.model in ("mini", "mega"):
            return Checkpoint.locate(_REPOSITORY, marker=f"vocab{self._suffix}.json")
        if not Path(self.model).expanduser().is_dir():
            raise zlavi.InputError(f"dalle-mini takes mini, mega or a folder, not {self.model!r}.")
        return Checkpoint.locate(self.model, marker="vocab.json")

    @cached_property
    def _painter(self) -> Painter:
        checkpoint, progress = self._checkpoint, self.context.progress
        with checkpoint.loading(), progress.track(f"Loading {checkpoint.name}", None):
            from zlavi_dalle_mini.loading import load_painter

            return load_painter(checkpoint, self._suffix, self.runtime, progress)
