"""Linear layers in 8-bit integers, for x86 processors without bf16. They take half the time.

Each token has a scale of its own, so that an embedding does not depend on the rest of its batch.
"""

import platform
from collections.abc import Callable

import torch
from torch import nn

_TYPICAL_ROWS = 1024
# AVX2 adds two products in 16 bits, which a weight of 8 bits could overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT, _ZERO = 127, 128


class QuantisedLinear(nn.Module):
    """Nearly the same product as a linear layer in fp32."""

    def __init__(self, layer: nn.Linear, sample: torch.Tensor | None = None) -> None:
        """`sample` is some typical rows of input. The layer's own weights can then be freed."""
        super().__init__()
        weight = layer.weight.detach().float()
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().clone()
        self._smoothing = None
        if sample is not None:
            # A few channels dwarf the rest, which would round to nothing. As in SmoothQuant, the
            # weights take half of each channel's size. The bias takes its mean.
            mean = sample.mean(dim=0)
            sizes = sample.abs().amax(dim=0).clamp_min(1e-2)
            factors = (weight.abs().amax(dim=0).clamp_min(1e-3) / sizes).sqrt()
            self._smoothing = -mean * factors, factors
            self._bias += weight @ mean
            weight = weight / factors
        self._scales = weight.abs().amax(dim=1).clamp_min(1e-12) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        levels = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(levels, [_TYPICAL_ROWS, layer.in_features])

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """Round, multiply, and scale back."""
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self._smoothing:
            offsets, factors = self._smoothing
            rows = torch.addcmul(offsets, rows, factors)
        largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
        scales = largest.clamp_min_(1e-12) / _LARGEST_INPUT
        levels = torch.addcmul(torch.tensor(_ZERO + 0.5), rows, 1 / scales).to(torch.uint8)
        weight = self._weight, self._scales, self._zeros
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self._bias, product, scales, out=product)
        outputs: torch.Tensor = product.view(*inputs.shape[:-1], -1)
        return outputs


@torch.inference_mode()
def quantise_linear_layers(module: nn.Module, run_example: Callable[[], object]) -> None:
    """Replace each linear layer, in place. An example shows what their inputs are like."""
    layers = {name: one for name, one in module.named_modules() if isinstance(one, nn.Linear)}
    samples: dict[nn.Module, torch.Tensor] = {}
    for layer in layers.values():
        # Smoothing a wide input would cost more than it gains.
        if layer.in_features < layer.out_features:
            layer.register_forward_pre_hook(
                lambda one, inputs: samples.update({one: inputs[0].flatten(0, -2).clone()})
            )
    run_example()
    for name, layer in layers.items():
        module.set_submodule(name, QuantisedLinear(layer, samples.get(layer)))


def can_quantise() -> bool:
    """The operators are private to torch. If they are gone or changed, fp32 serves instead."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    layer = nn.utils.skip_init(nn.Linear, 2, 2)
    with torch.inference_mode():
        layer.weight.data, layer.bias.data = torch.tensor([[1.0, 2], [0, -1]]), torch.ones(2)
        try:
            return torch.allclose(
                QuantisedLinear(layer)(torch.eye(2)), layer(torch.eye(2)), atol=0.05
            )
        except (AttributeError, RuntimeError, TypeError):
            return False
