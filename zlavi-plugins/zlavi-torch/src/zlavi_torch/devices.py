"""What torch finds on this machine. Importing this module imports torch."""

import warnings

import torch

from zlavi_torch import processor


def automatic() -> tuple[str, str]:
    """The accelerator if it works. Otherwise the processor, and why an accelerator will not do."""
    # torch only warns of a driver that is too old.
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", UserWarning)
        accelerator = torch.accelerator.current_accelerator(check_available=True)
    if accelerator is None:
        return "cpu", _first_line(warned[0].message) if warned else ""
    problem = problem_with(accelerator.type)
    return ("cpu" if problem else accelerator.type), problem


def problem_with(device: str) -> str:
    """Why a device cannot compute, or nothing.

    A card that is too old for this build of torch counts as available, and even holds tensors. It
    fails only when it has to run a kernel.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        return _first_line(error)
    return ""


def fastest_precision(device: str) -> str:
    """The number format that the device has the fastest instructions for."""
    if device.startswith("cuda"):
        return "bf16" if torch.cuda.get_device_capability(device) >= (8, 0) else "fp16"
    if device.startswith("cpu"):
        return "bf16" if processor.has_fast_bf16() else "fp32"
    return "fp16"


def own_memory(device: str) -> int | None:
    """The bytes on a CUDA card. Any other device is taken to share the machine's memory."""
    if device.startswith("cuda"):
        return int(torch.cuda.get_device_properties(device).total_memory)
    return None


def _first_line(problem: object) -> str:
    return str(problem).strip().partition("\n")[0] or type(problem).__name__
