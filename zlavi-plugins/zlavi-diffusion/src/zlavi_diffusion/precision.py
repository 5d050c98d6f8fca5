"""bf16 on a processor, without grain. Importing this module imports torch.

A UNet predicts the noise in its input, and the sampler subtracts that prediction. At the first step
the noise is 14.6 times the picture, so any rounding of it is too. A model of many steps corrects
that later, but a model of one step cannot. So the sampler stays in fp32, and so do the few layers
that carry the noise straight through the UNet. Nearly all the arithmetic is in the others.
"""

from typing import Any

import torch
from torch import nn

from zlavi_torch import Runtime

_LAYERS = (nn.Conv2d, nn.Linear, nn.GroupNorm, nn.LayerNorm)


def prepare_mixed(name: str, part: Any, runtime: Runtime) -> None:
    """Make one part of a pipeline ready. What it hands to the sampler is in fp32."""
    if name == "unet" and hasattr(part, "conv_norm_out"):
        _prepare_unet(part, runtime)
    elif name == "vae":
        part.float().decoder.bfloat16()
        _cast_input(part.decoder, torch.bfloat16)
        runtime.prepare(part)
    else:
        runtime.prepare(part.float())


def _prepare_unet(unet: Any, runtime: Runtime) -> None:
    shortcuts = [getattr(block, "conv_shortcut", None) for block in unet.up_blocks[-1].resnets]
    exact = [unet.conv_in, *shortcuts, unet.conv_norm_out, unet.conv_out]
    for layer in unet.modules():
        for weight in layer.parameters(recurse=False):
            weight.data = weight.data.to(torch.float32 if layer in exact else torch.bfloat16)
    for layer in runtime.prepare(unet).modules():
        if isinstance(layer, _LAYERS):
            _cast_input(layer, torch.float32 if layer in exact else torch.bfloat16)


def _cast_input(layer: nn.Module, dtype: torch.dtype) -> None:
    layer.register_forward_pre_hook(lambda _layer, inputs: (inputs[0].to(dtype), *inputs[1:]))
