"""Linear layers through oneDNN, with weights laid out once for its kernels.

By default torch sends fp32 products to MKL, which gains nothing from AVX-512 on AMD processors,
and lays bf16 weights out again on every call.
"""

from functools import cached_property
from typing import Any

import torch
from torch import nn

from zlavi_torch import processor

_TYPICAL_ROWS = 1024
_OUTPUT_LAYERS = ("lm_head", "embed_out")


class PackedLinear(nn.Linear):
    """A linear layer for inference on the processor.

    Some models test a layer's type or read its weights, so it is an `nn.Linear` in those ways too.
    """

    def __init__(self, weight: torch.Tensor, bias: nn.Parameter | None, dtype: torch.dtype) -> None:
        """`weight` is outputs by inputs. The product is taken in `dtype`."""
        nn.Module.__init__(self)  # nn.Linear's would allocate a second weight.
        self.out_features, self.in_features = weight.shape
        self.register_parameter("bias", bias)
        self.activation: tuple[str, list[float], str] = ("none", [], "")
        """What oneDNN applies to the product while it is still in registers."""
        self._given_dtype = weight.dtype
        self._packed_bias = None if bias is None else bias.detach().to(dtype)
        self._packed_weight = torch.ops.mkldnn._reorder_linear_weight(
            weight.to(dtype).contiguous(), _TYPICAL_ROWS
        )

    @cached_property
    def weight(self) -> torch.Tensor:  # type: ignore[override]
        """The plain weight. It takes memory only in a model that asks for it."""
        plain: torch.Tensor = self._packed_weight.to_dense().to(self._given_dtype)
        return plain

    def forward(self, input: torch.Tensor) -> torch.Tensor:  # noqa: A002 (nn.Linear's name)
        """The same product as `nn.Linear`."""
        weight = self._packed_weight
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            input.to(weight.dtype), weight, self._packed_bias, *self.activation
        )
        return output.to(torch.promote_types(input.dtype, output.dtype))


def pack_linear_layers(module: nn.Module, dtype: torch.dtype) -> None:
    """Replace each plain linear layer, in place, where oneDNN is the faster way."""
    if _can_pack(dtype):
        _pack(module, dtype)


def fuse_gelu(layer: nn.Module, approximation: str) -> bool:
    """Have a layer apply a GELU to its product, and say whether it can."""
    if isinstance(layer, PackedLinear):
        layer.activation = ("gelu", [], approximation)
    return isinstance(layer, PackedLinear)


def _pack(module: nn.Module, dtype: torch.dtype) -> None:
    for name, child in module.named_children():
        # bf16 rounds a language model's large logits too coarsely to rank them.
        wanted = torch.float32 if name in _OUTPUT_LAYERS else dtype
        # Subclasses may do more than multiply, so the match is exact.
        if type(child) is nn.Linear:
            setattr(module, name, PackedLinear(child.weight.data, child.bias, wanted))
        elif type(child).__name__ == "Conv1D":  # GPT-2's, by name to spare an import.
            conv: Any = child
            setattr(module, name, PackedLinear(conv.weight.data.T, conv.bias, wanted))
        else:
            _pack(child, dtype)
    if type(module).__name__ == "SiglipMLP":
        _fuse_activation(module)


def _fuse_activation(mlp: Any) -> None:
    """As a step of its own, this activation takes a tenth of SigLIP's time."""
    if mlp.config.hidden_act == "gelu_pytorch_tanh" and fuse_gelu(mlp.fc1, "tanh"):
        mlp.activation_fn = nn.Identity()


def _can_pack(dtype: torch.dtype) -> bool:
    # With AVX2 alone, MKL runs a full batch up to a quarter faster.
    if dtype == torch.float16 or processor.stops_at_avx2():
        return False
    # The operators are private to torch. If they are gone or changed, or refuse this precision
    # here, the layers stay as they are.
    weight = torch.tensor([[1.0, 2.0], [0.0, -1.0]])
    try:
        layer = PackedLinear(weight, None, dtype)
        fuse_gelu(layer, "tanh")
        expected = nn.functional.gelu(weight.T, approximate="tanh")
        product = layer(torch.eye(2))
        return torch.equal(layer.weight, weight) and torch.allclose(product, expected, atol=0.02)
    except (AttributeError, RuntimeError, TypeError):
        return False
