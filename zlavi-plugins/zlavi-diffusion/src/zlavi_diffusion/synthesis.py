"""The imaginer. It knows what its pictures depend on without importing torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

import zlavi
from zlavi_diffusion.known_models import CUDA_DEFAULT, SMALL_DEFAULT, Sampling, sampling_for
from zlavi_torch import Checkpoint, TorchGenerator


@dataclass
class Synthesis(TorchGenerator):
    """Draws with a diffusers text-to-image pipeline. An option left out suits model and device."""

    model: str | None = None
    """A hub name, optionally with `@REVISION`, or a folder."""
    steps: Annotated[int, Meta(ge=1, le=1000)] | None = None
    guidance: Annotated[float, Meta(ge=0, le=100)] | None = None
    size: Annotated[int, Meta(ge=8, le=4096)] | None = None
    """The side of the square pictures, in pixels."""
    decoder: str | None = None
    """A tiny autoencoder's hub name or folder, or "own" for the model's own decoder."""

    @property
    def default_count(self) -> int:
        """A processor takes seconds for each picture."""
        return 4 if self.runtime.on_cpu else 16

    @cached_property
    def fingerprint(self) -> object:
        """The weights, precision and sampling settings."""
        weights = self._checkpoint, self._decoder
        return ["synthesis", weights, self.runtime.precision, self._sampling.arguments]

    def prepare(self) -> None:
        """Load the pipeline."""
        _ = self._pipeline

    def draw(self, prompts: Sequence[zlavi.Prompt]) -> list[zlavi.Picture | None]:
        """Name the model in any failure."""
        try:
            return super().draw(prompts)
        except zlavi.ZlaviError:
            raise
        except Exception as error:  # Each pipeline refuses arguments in its own way.
            raise zlavi.UnavailableError(
                f"Cannot draw with {self._checkpoint.name}: {error}"
            ) from error

    def draw_together(self, prompts: list[zlavi.Prompt]) -> list[zlavi.Picture | None]:
        """One call of the pipeline."""
        from zlavi_diffusion import pipelines

        images = pipelines.draw(self._pipeline, prompts, self._sampling.arguments)
        credit = f"Drawn by {self._checkpoint.name}"
        return [
            zlavi.Picture.from_image(image, f"seed {prompt.seed}", credit) if image else None
            for prompt, image in zip(prompts, images, strict=True)
        ]

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        default = CUDA_DEFAULT if self.runtime.device.startswith("cuda") else SMALL_DEFAULT
        return Checkpoint.locate(self.model or default, marker="model_index.json")

    @cached_property
    def _sampling(self) -> Sampling:
        options = {name: getattr(self, name) for name in ("steps", "guidance", "size", "decoder")}
        chosen = {name: value for name, value in options.items() if value is not None}
        return replace(sampling_for(self._checkpoint), **chosen)

    @cached_property
    def _decoder(self) -> Checkpoint | None:
        name = self._sampling.decoder
        return Checkpoint.locate(name) if name and name != "own" else None

    @cached_property
    def _pipeline(self) -> Any:
        name, progress = self._checkpoint.name, self.context.progress
        variant = None if self.runtime.precision == "fp32" else self._sampling.half_variant
        with progress.track(f"Loading {name}", None):
            from zlavi_diffusion import pipelines

            pipeline = pipelines.load(self._checkpoint, self._decoder, variant, self.runtime)
        if self._sampling.steps is None:
            progress.notice(
                f"{name} will take its pipeline's default steps. If it is a distilled model, "
                "set the options synthesis.steps and synthesis.guidance."
            )
        return pipeline
