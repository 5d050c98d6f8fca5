"""Which of the processor's instructions torch may use. Environment variables can hold it back."""

import os

_ONEDNN_LIMITS = ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA")
_BEFORE_AVX512 = {"SSE41", "AVX", "AVX2", "AVX2_VNNI", "AVX2_VNNI_2"}
_BEFORE_BF16 = _BEFORE_AVX512 | {"AVX512_CORE", "AVX512_CORE_VNNI"}


def limits() -> tuple[str | None, ...]:
    """The variables that hold torch back. Reading them does not import it."""
    return tuple(os.environ.get(name) for name in ("ATEN_CPU_CAPABILITY", *_ONEDNN_LIMITS))


def stops_at_avx2() -> bool:
    """Whether this is an x86 processor that lacks AVX-512, or may not use it."""
    import torch

    return torch.backends.cpu.get_cpu_capability() == "AVX2" or _onednn_limit() in _BEFORE_AVX512


def has_fast_bf16() -> bool:
    """Without these instructions bf16 is emulated, and slower than fp32."""
    import torch

    features = torch.cpu.get_capabilities()
    return (
        bool(features.get("avx512_bf16") or features.get("amx_bf16"))
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and _onednn_limit() not in _BEFORE_BF16
    )


def _onednn_limit() -> str:
    return next((os.environ[name].upper() for name in _ONEDNN_LIMITS if name in os.environ), "")
