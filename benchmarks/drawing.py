"""Generators. Their modules import torch, which would count in the other benchmarks' memory."""

from collections.abc import Iterator

from benchmarks.tools import Line


def drawing() -> Iterator[Line]:
    """A one-step generator against a plain diffusers loop."""
    from benchmarks import synthesis

    yield synthesis.measure()


def drawing_precision() -> Iterator[Line]:
    """A one-step generator's rounding in each precision, against fp32."""
    from benchmarks import synthesis_precision

    yield from synthesis_precision.measure()
