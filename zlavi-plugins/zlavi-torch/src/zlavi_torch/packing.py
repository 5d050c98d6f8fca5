"""Linear layers through oneDNN, with weights laid out once for its kernels.

By default torch sends fp32 products to MKL, which gains nothing from AVX-512 on AMD processors,
and lays bf16 weights out again on every call.
"""

from typing import Any

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

_TYPICAL_ROWS = 1024
_OUTPUT_LAYERS = ("lm_head", "embed_out")


class PackedLinear(nn.Module):
    """A linear layer for inference on the processor."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, dtype: torch.dtype) -> None:
        """`weight` is outputs by inputs. The product is taken in `dtype`."""
        super().__init__()
        self.out_features, self.in_features = weight.shape
        self.weight = torch.ops.mkldnn._reorder_linear_weight(
            weight.to(dtype).contiguous(), _TYPICAL_ROWS
        )
        self.bias = None if bias is None else bias.detach().to(dtype, copy=True)
        self.activation: tuple[str, list[float], str] = ("none", [], "")
        """What oneDNN applies to the product while it is still in registers."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """The same product as `nn.Linear`."""
        outputs: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs.to(self.weight.dtype), self.weight, self.bias, *self.activation
        )
        return outputs.to(torch.promote_types(inputs.dtype, outputs.dtype))


def pack_linear_layers(module: nn.Module, dtype: torch.dtype) -> None:
    """Replace each plain linear layer, in place, where oneDNN is the faster way."""
    if not torch.backends.mkldnn.is_available() or not _packing_pays(dtype):
        return
    for name, child in module.named_children():
        # bf16 rounds a language model's large logits too coarsely to rank them.
        wanted = torch.float32 if name in _OUTPUT_LAYERS else dtype
        # Subclasses may do more than multiply, so the match is exact.
        if type(child) is nn.Linear:
            setattr(module, name, PackedLinear(child.weight.data, child.bias, wanted))
        elif type(child) is Conv1D:
            setattr(module, name, PackedLinear(child.weight.data.T, child.bias, wanted))
        else:
            pack_linear_layers(child, dtype)
    if type(module).__name__ == "SiglipMLP":
        _fuse_activation(module)


def _fuse_activation(mlp: Any) -> None:
    """As a step of its own, this activation takes a tenth of SigLIP's time."""
    if isinstance(mlp.fc1, PackedLinear) and mlp.config.hidden_act == "gelu_pytorch_tanh":
        mlp.fc1.activation, mlp.activation_fn = ("gelu", [], "tanh"), nn.Identity()


def _packing_pays(dtype: torch.dtype) -> bool:
    if dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    # With AVX2 alone, MKL runs a full batch up to a quarter faster.
    return dtype == torch.float32 and torch.backends.cpu.get_cpu_capability() != "AVX2"
