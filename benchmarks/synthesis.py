"""Seconds for each picture through zlavi, against a plain fp32 diffusers loop.

The model has the architecture of the processor's default, SDXS-512-DreamShaper, with random
weights. zlavi's time also covers storing the picture and embedding it and its text with SigLIP.
The plain loop only draws.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers

import zlavi


def measure(pictures: int = 3) -> dict[str, float]:
    """Seconds for each picture, and the speed-ups."""
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "sdxs-512-dreamshaper")  # The name selects 1 step and 512 pixels.
        random_sdxs().save_pretrained(model)
        plain = _time(_plain_loop(model), pictures)
        default = _time(_through_zlavi(model, "auto"), pictures)
        fp32 = _time(_through_zlavi(model, "fp32"), pictures)
    return {
        "diffusers, seconds": plain,
        "zlavi, seconds": default,
        "Ratio": plain / default,
        "Ratio in fp32": plain / fp32,
    }


def _time(draw: Callable[[str], object], pictures: int) -> float:
    draw("a first picture, which loads the models")
    started = time.perf_counter()
    for number in range(pictures):
        draw(f"a flooded street, number {number}")
    return (time.perf_counter() - started) / pictures


def _plain_loop(model: Path) -> Callable[[str], object]:
    pipeline = diffusers.DiffusionPipeline.from_pretrained(model)
    pipeline.set_progress_bar_config(disable=True)
    return lambda text: pipeline(text, 512, 512, num_inference_steps=1, guidance_scale=0)


def _through_zlavi(model: Path, precision: str) -> Callable[[str], object]:
    solver = zlavi.Solver(
        imaginers=f"synthesis:{model}",
        candidates=1,
        device="cpu",
        precision=precision,
        cache_dir=model.with_name(f"cache-{precision}"),
    )
    return lambda text: solver.imagine(text)[0]


def random_sdxs() -> Any:
    """Stable Diffusion 1's text encoder, TAESD, and a UNet of 316 million parameters."""
    torch.manual_seed(0)
    text = transformers.CLIPTextConfig(
        hidden_size=768, intermediate_size=3072, num_attention_heads=12
    )
    return diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderTiny(),
        text_encoder=transformers.CLIPTextModel(text),
        # Every prompt is padded to 77 tokens, so the vocabulary has no bearing on the time.
        tokenizer=transformers.CLIPTokenizer(model_max_length=77),
        unet=diffusers.UNet2DConditionModel(
            sample_size=64,
            block_out_channels=(320, 640, 1280),
            layers_per_block=1,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D"),
            mid_block_type=None,
            up_block_types=("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
            cross_attention_dim=768,
        ),
        scheduler=diffusers.EulerDiscreteScheduler(timestep_spacing="trailing", steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )
