"""Where models run, and in which number format."""

from __future__ import annotations

import os
import platform
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, TypeVar

import psutil
from msgspec import Struct

import zlavi
from zlavi_torch import processor

if TYPE_CHECKING:
    import torch

Module = TypeVar("Module", bound="torch.nn.Module")
# The default scorers take 0.6 GB. The rest is for CUDA itself, a desktop and the activations.
_SPARE_BYTES = 2e9


class Runtime(Struct, frozen=True):
    """A device and a precision that work on this machine."""

    device: str
    precision: str
    memory: int | None = None
    """The device's own memory in bytes, or None if it shares the machine's."""
    int8: bool = False
    """Whether an encoder that tolerates 8-bit products should use them."""

    @classmethod
    def of(cls, context: zlavi.Context) -> Runtime:
        """What the settings come to here. It is cached, so that a cached run needs no torch."""
        device = context.settings.device
        precision = context.settings.precision
        machine = _machine()
        if device == "auto":
            device = _automatic_device(context, machine)
        wish = "runtime", device, precision, machine
        return context.cache.fact(wish, cls, lambda: cls.detect(device, precision))

    @classmethod
    def detect(cls, device: str = "auto", precision: str = "auto") -> Runtime:
        """Check the device, and settle each "auto" by what the hardware does fast."""
        from zlavi_torch import devices, quantising

        if device == "auto":
            device, _ = devices.automatic()
        elif problem := devices.problem_with(device):
            raise zlavi.UnavailableError(f"Cannot use the device {device!r}: {problem}")
        int8 = False
        if precision == "auto":
            precision = devices.fastest_precision(device)
            int8 = device.startswith("cpu") and precision == "fp32" and quantising.can_quantise()
        return cls(device, precision, devices.own_memory(device), int8)

    def bytes_for(self, parameters: float) -> float:
        """The memory that this many weights take in this precision."""
        return parameters * (4 if self.precision == "fp32" else 2)

    def has_room_for(self, weights: float) -> bool:
        """Whether this many bytes fit on the device, beside the other models and a small batch."""
        return self.memory is None or weights + _SPARE_BYTES <= self.memory

    @property
    def dtype(self) -> torch.dtype:
        """The precision as torch names it."""
        import torch

        return {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[
            self.precision
        ]

    @property
    def on_cpu(self) -> bool:
        """Whether there is no accelerator."""
        return self.device.startswith("cpu")

    @property
    def token_budget(self) -> int:
        """Tokens in a batch: few enough for a processor's cache, or enough to fill a GPU."""
        return 1024 if self.on_cpu else 32_768

    def prepare(self, module: Module) -> Module:
        """Make a module ready for inference here.

        Load it in `dtype`. On a processor it may also be in fp32: then only the matrix products
        are taken in bf16, which is nearly as fast and more exact.
        """
        from zlavi_torch.packing import pack_linear_layers

        _use_one_thread_after_a_fork()
        module.eval().requires_grad_(requires_grad=False)
        if self.on_cpu:
            _keep_freed_memory()
            pack_linear_layers(module, self.dtype)
        elif len(getattr(module, "hf_device_map", ())) < 2:  # Otherwise accelerate has placed it.
            module.to(self.device)
        return module


def _machine() -> tuple[object, ...]:
    """All that the choice of device and precision depends on."""
    # Hardware can change under one name, so a choice lasts only until the next boot.
    boot = round(psutil.boot_time(), -1)
    cards = os.environ.get("CUDA_VISIBLE_DEVICES")
    return platform.node(), boot, version("torch"), cards, processor.limits()


def _automatic_device(context: zlavi.Context, machine: tuple[object, ...]) -> str:
    """A GPU's failure is not remembered: another program may only have filled it for a while."""
    shelf = context.cache.shelf("facts", "automatic device", str)
    if remembered := shelf.get([machine]):
        return remembered[machine]
    from zlavi_torch import devices

    device, problem = devices.automatic()
    if problem:
        notice = f"Running on the processor, since the GPU cannot be used: {problem}"
        context.progress.notice_once(notice)
    else:
        shelf.put({machine: device})
    return device


@cache
def _keep_freed_memory() -> None:
    """Otherwise glibc returns each layer's buffers to the system, and faults them in again.

    It keeps twice the largest block that it has freed, if that was under 32 MiB: see mallopt(3).
    """
    import torch

    torch.empty(31 * 2**20, dtype=torch.uint8)


@cache
def _use_one_thread_after_a_fork() -> None:
    """A fork copies OpenMP's pool but not its threads, and the child would wait for them."""
    import torch

    if hasattr(os, "register_at_fork"):  # Windows cannot fork.
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
