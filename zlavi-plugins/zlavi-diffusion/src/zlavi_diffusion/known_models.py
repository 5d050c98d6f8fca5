"""Which model suits a device, and how to sample the known ones.

A checkpoint does not record that, and a pipeline's own defaults ruin a distilled model.
"""

from pathlib import PurePath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from zlavi_torch import Checkpoint, Runtime

_SMALLEST = "IDKiro/sdxs-512-dreamshaper"
_PARAMETERS_OF_LARGER = {"stabilityai/sdxl-turbo": 3.4e9, "stabilityai/sd-turbo": 1.25e9}


class Sampling(Struct, frozen=True):
    """What to ask of a pipeline. None leaves the choice to it."""

    steps: int | None = None
    guidance: float | None = None
    size: int | None = None
    decoder: str | None = None
    """A tiny autoencoder for the same latent space."""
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
    "sd-turbo": Sampling(1, 0.0, 512, "madebyollin/taesd"),
    "sdxl-turbo": Sampling(1, 0.0, 512, "madebyollin/taesdxl"),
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
    return replace(sampling, decoder=None) if checkpoint.local else sampling


def default_model(runtime: Runtime) -> str:
    """The best one-step model that fits whole on a card. Anything else gets the smallest."""
    if runtime.memory is not None:
        for name, parameters in _PARAMETERS_OF_LARGER.items():
            if runtime.has_room_for(runtime.bytes_for(parameters)):
                return name
    return _SMALLEST
