"""How to sample the known models.

A checkpoint does not record this, and a pipeline's own defaults ruin a distilled model's pictures.
"""

from pathlib import PurePath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from zlavi_torch import Checkpoint

SMALL_DEFAULT = "IDKiro/sdxs-512-dreamshaper"
CUDA_DEFAULT = "stabilityai/sdxl-turbo"


class Sampling(Struct, frozen=True):
    """What to ask of a pipeline. None leaves the choice to it."""

    steps: int | None = None
    guidance: float | None = None
    size: int | None = None
    decoder: str | None = None
    """A tiny autoencoder for the same latent space."""
    half_variant: str | None = None
    """The variant that has the weights in 16 bits, and so is half the download."""
    extra: dict[str, Any] = {}

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of the pipeline's call."""
        named = {
            "num_inference_steps": self.steps,
            "guidance_scale": self.guidance,
            "height": self.size,
            "width": self.size,
        }
        return {name: value for name, value in named.items() if value is not None} | self.extra


_SAMPLING = {
    "sdxs-512-dreamshaper": Sampling(1, 0.0, 512),
    "sd-turbo": Sampling(1, 0.0, 512, "madebyollin/taesd", half_variant="fp16"),
    "sdxl-turbo": Sampling(1, 0.0, 512, "madebyollin/taesdxl", half_variant="fp16"),
    "lcm_dreamshaper_v7": Sampling(4, 8.0, 768, "madebyollin/taesd"),
    "sana_sprint_0.6b_1024px_diffusers": Sampling(2, 4.5, 1024),
    "flux.1-schnell": Sampling(
        4, 0.0, 1024, "madebyollin/taef1", extra={"max_sequence_length": 256}
    ),
}


def sampling_for(checkpoint: Checkpoint) -> Sampling:
    """Go by the last part of the name, so that mirrors and copies in folders are known too."""
    sampling = _SAMPLING.get(PurePath(checkpoint.name).name.lower(), Sampling())
    # A folder must work offline, with whichever files it has.
    return replace(sampling, decoder=None, half_variant=None) if checkpoint.local else sampling
