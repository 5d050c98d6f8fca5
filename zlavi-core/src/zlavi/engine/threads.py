"""Keeping NumPy's threads out of a model's way."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any


def one_numpy_thread() -> AbstractContextManager[Any]:
    """After a product, OpenBLAS's threads spin for a while, and make a model three times slower."""
    limit: AbstractContextManager[Any] = _numpy_pools().limit(limits=1)
    return limit


@cache
def _numpy_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()
    return pools.select(
        filepath=[one["filepath"] for one in pools.info() if "numpy" in one["filepath"]]
    )
