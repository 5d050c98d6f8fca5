"""How far each precision's one-step picture is from that of a plain fp32 diffusers call.

Pixels come from the full-size SDXS architecture with random weights. Random weights do not carry
the input's noise to the output, as trained ones must, so they hide the grain that rounding that
noise causes. A small UNet is therefore trained to predict it, and the error of its latent is given
too. A picture's latent has an RMS of 0.9.
"""

import copy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

import zlavi
from benchmarks.synthesis import random_sdxs
from benchmarks.tools import Line
from zlavi_diffusion.precision import prepare_mixed
from zlavi_torch import Runtime

_PROMPT = zlavi.Prompt("a flooded street", 1)
_NOISE = 14.6  # Stable Diffusion's noise level at its first step.
_TRAINING_STEPS = 500


def measure() -> Iterator[Line]:
    """A line for each precision that `auto` can choose, and one for plain bf16."""
    denoiser = _trained_denoiser()
    mixed = copy.deepcopy(denoiser).half()
    prepare_mixed("unet", mixed, Runtime("cpu", "bf16"))
    noise, _ = _noisy_latents(8)
    exact_latent = _denoise(denoiser, noise)

    with tempfile.TemporaryDirectory() as scratch, _SumsInFp32():
        model = Path(scratch, "sdxs-512-dreamshaper")  # The name selects 1 step and 512 pixels.
        _with_full_contrast(random_sdxs()).save_pretrained(model)
        exact = _plain_call(diffusers.DiffusionPipeline.from_pretrained(model))
        plain_bf16 = diffusers.DiffusionPipeline.from_pretrained(model, dtype=torch.bfloat16)
        for name, pixels, network in [
            ("fp32", _through_zlavi(model, "fp32"), denoiser),
            ("fp16", _through_zlavi(model, "fp16"), copy.deepcopy(denoiser).half()),
            ("bf16 and fp32", _through_zlavi(model, "bf16"), mixed),
            ("plain bf16", _plain_call(plain_bf16), copy.deepcopy(denoiser).bfloat16()),
        ]:
            yield {
                "Precision": name,
                "Mean pixel error, of 255": float(np.abs(pixels - exact).mean()),
                "Pixels' standard deviation": float(exact.std()),
                "Trained latent's RMS error": float(
                    (_denoise(network, noise) - exact_latent).std()
                ),
            }


class _SumsInFp32(TorchFunctionMode):
    """Take fp16 products as a GPU does. Most processors would need many minutes for them."""

    def __torch_function__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None):
        products = torch.conv2d, functional.linear, functional.scaled_dot_product_attention
        if function not in products or args[0].dtype != torch.float16:
            return function(*args, **kwargs or {})
        wide = [_widened(one) for one in args]
        return function(*wide, **{key: _widened(one) for key, one in (kwargs or {}).items()}).half()


def _widened(value: Any) -> Any:
    return value.float() if getattr(value, "dtype", None) == torch.float16 else value


def _with_full_contrast(pipeline: Any) -> Any:
    """A random decoder paints nearly one colour, in which no error would show."""
    last = pipeline.vae.decoder.layers[-1]
    with torch.no_grad():
        picture = (pipeline.vae.decode(_NOISE * torch.randn(1, 4, 16, 16)).sample + 1) / 2
        gain = 0.25 / picture.std(dim=(0, 2, 3))
        last.weight *= gain[:, None, None, None]
        last.bias.copy_((last.bias - picture.mean(dim=(0, 2, 3))) * gain + 0.5)
    return pipeline


def _plain_call(pipeline: Any) -> np.ndarray:
    pipeline.set_progress_bar_config(disable=True)
    seed = torch.Generator().manual_seed(_PROMPT.seed)
    drawn = pipeline(_PROMPT.text, num_inference_steps=1, guidance_scale=0, generator=seed)
    return np.asarray(drawn.images[0], float)


def _through_zlavi(model: Path, precision: str) -> np.ndarray:
    context = zlavi.Context(zlavi.Settings(device="cpu", precision=precision))
    registry = zlavi.Registry.installed()
    [picture] = registry.build("imaginer", f"synthesis:{model}", zlavi.Generator, context).draw(
        [_PROMPT]
    )
    return np.asarray(picture.open(), float)


def _noisy_latents(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Noise, and the picture that a one-step model is to make of it: a blurred copy."""
    noise = torch.randn(count, 4, 16, 16)
    picture = functional.avg_pool2d(noise, 3, stride=1, padding=1)
    return _NOISE * noise, 0.9 * picture / picture.std()


def _denoise(unet: Any, noise: torch.Tensor) -> torch.Tensor:
    """One Euler step, rounded where diffusers rounds."""
    noise = noise.to(unet.dtype)
    predicted = unet(noise / (_NOISE**2 + 1) ** 0.5, 999, None).sample
    return (noise.float() - _NOISE * predicted.float()).to(unet.dtype).float()


def _trained_denoiser() -> Any:
    torch.manual_seed(0)
    unet = diffusers.UNet2DConditionModel(
        block_out_channels=(64, 64),
        layers_per_block=1,
        norm_num_groups=8,
        down_block_types=("DownBlock2D", "DownBlock2D"),
        mid_block_type=None,
        up_block_types=("UpBlock2D", "UpBlock2D"),
    )
    optimiser = torch.optim.Adam(unet.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=_TRAINING_STEPS)
    for _ in range(_TRAINING_STEPS):
        noise, picture = _noisy_latents(2)
        optimiser.zero_grad()
        functional.mse_loss(_denoise(unet, noise), picture).backward()
        optimiser.step()
        schedule.step()
    return unet.requires_grad_(requires_grad=False)
