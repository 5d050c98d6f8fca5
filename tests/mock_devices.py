"""Accelerators that exist only in torch's answers about them."""

from types import SimpleNamespace

import torch

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


def install(monkeypatch, kind, gigabytes=0, capability=(8, 6)):
    """A CUDA card older than capability 7.5 is available, but runs nothing."""
    ones = torch.ones

    def ones_anywhere(*size, device=None, **options):
        if device == "cuda" and capability < (7, 5):
            raise torch.AcceleratorError(f"{NO_KERNEL}\nCUDA kernel errors might be asynchronous")
        return ones(*size, device=None if device == kind else device, **options)

    properties = SimpleNamespace(total_memory=gigabytes * 2**30)
    monkeypatch.setattr(torch, "ones", ones_anywhere)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device(kind))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: properties)
