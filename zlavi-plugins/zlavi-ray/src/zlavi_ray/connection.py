"""Starting or joining Ray, quietly and without reporting to anyone.

Ray has no settings for some of this, so its internals are patched, and its version is bounded.
Before raising the bound, run tests/ray: it checks which addresses a private Ray uses.
"""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

import ray

import zlavi


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Use the caller's own connection, the cluster at `address`, or a private Ray."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        if not ray.is_initialized():
            stack.enter_context(_quiet())
            stack.callback(ray.shutdown)
            if address is None:
                stack.enter_context(loopback_only())
            _connect(address or "local")
        yield


@contextmanager
def loopback_only() -> Iterator[None]:
    """Keep the Ray nodes that start within this block off the network."""
    with (
        # Despite its name this works on Linux too: nodes take 127.0.0.1 and listen only there.
        # The variable is for Ray's other processes, since this one has already read it.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", new=False),
        # With no dashboard and no statistics, this server still probes cloud metadata addresses.
        patch("ray._private.node.Node.start_api_server"),
        # Under `uv run`, Ray would copy the working folder and install the project again.
        patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", new=False),
    ):
        yield


@contextmanager
def _quiet() -> Iterator[None]:
    with (
        # Ray reports a dead worker on standard output, where the answers go.
        patch("ray._private.worker._worker_logs_enabled", new=False),
        # Its crash handler takes SIGTERM too, and can abort the process before any clean-up.
        patch("ray._private.ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER", new=True),
    ):
        yield


def _connect(address: str) -> None:
    try:
        if address not in ("local", "auto"):
            _check_reachable(address)
        ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL)
    except Exception as error:  # Ray raises many unrelated types.
        raise zlavi.UnavailableError(f"Cannot use Ray at {address!r}: {error}") from error


def _check_reachable(address: str) -> None:
    """Fail at once where Ray would retry for minutes."""
    parts = urlsplit(f"//{address}")
    if parts.path or not (parts.hostname and parts.port):
        raise ValueError("give the head node's HOST:PORT, or `auto`.")
    socket.create_connection((parts.hostname, parts.port), timeout=10).close()
