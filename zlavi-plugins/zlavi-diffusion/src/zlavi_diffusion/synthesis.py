"""The imaginer. It knows what its pictures depend on without importing torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

import zlavi
from zlavi_diffusion import files
from zlavi_diffusion.known_models import Sampling, default_model, sampling_for
from zlavi_torch import Checkpoint, Runtime, TorchGenerator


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
        precision = "bf16 and fp32" if self._mixed else self._drawing_runtime.precision
        return ["synthesis", weights, precision, self._sampling.arguments]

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
        return Checkpoint.locate(self.model or default_model(self.runtime), marker=files.INDEX)

    @cached_property
    def _parts(self) -> list[str]:
        return files.parts_of(self._checkpoint)

    @cached_property
    def _drawing_runtime(self) -> Runtime:
        """UNets need the finer digits of fp16. Newer transformers need the range of bf16."""
        if self.runtime.on_cpu or self.context.settings.precision != "auto":
            return self.runtime
        return replace(self.runtime, precision="fp16" if "unet" in self._parts else "bf16")

    @property
    def _mixed(self) -> bool:
        """A processor has no fast fp16, so there a UNet gets its finer digits from fp32."""
        return self.runtime.on_cpu and self.runtime.precision == "bf16" and "unet" in self._parts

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
        checkpoint, decoder, progress = self._checkpoint, self._decoder, self.context.progress
        if self._sampling.steps is None:
            progress.notice(
                f"{checkpoint.name} will take its pipeline's default steps. If it is a distilled "
                "model, set the options synthesis.steps and synthesis.guidance."
            )
        runtime = self._drawing_runtime
        # Layers that stay in fp32 must not have been rounded to bf16 on the way.
        dtype = replace(runtime, precision="fp16").dtype if self._mixed else runtime.dtype
        with progress.track(f"Loading {checkpoint.name}", None):
            with checkpoint.loading():
                from zlavi_diffusion import pipelines

            replaced = {}
            if decoder:
                fetched = self._fetch(decoder, ["."])
                with decoder.loading():
                    replaced["vae"] = pipelines.read("AutoencoderTiny", fetched, dtype)
            fetched = self._fetch(checkpoint, [one for one in self._parts if one not in replaced])
            with checkpoint.loading():
                pipeline = pipelines.read("DiffusionPipeline", fetched, dtype, **replaced)
                pipelines.prepare(pipeline, runtime, progress, mixed=self._mixed)
        return pipeline

    def _fetch(self, checkpoint: Checkpoint, parts: list[str]) -> files.Files:
        half = self._drawing_runtime.precision != "fp32"
        return files.fetch(checkpoint, parts, self.context.progress, half=half)
