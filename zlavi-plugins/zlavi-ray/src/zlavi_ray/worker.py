"""What runs in each Ray actor."""

import logging
import os
import pickle
import platform
from collections.abc import Callable
from functools import cached_property
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

import ray

import zlavi


class Outcome(NamedTuple):
    """A job's end. An error for the user travels in it, because Ray would wrap a raised one."""

    result: Any
    error: Exception | None
    notices: list[str]


class Worker:
    """Takes and gives pickles, since Ray's own format makes arrays read-only."""

    def __init__(
        self, make: Callable[[], Callable[[Any], Any]], home_node: str, cache_dir: str | None
    ) -> None:
        """`home_node` is the id of the node where the user runs zlavi."""
        self._make, self._home_node, self._cache_dir = make, home_node, cache_dir
        self._notices = BufferingHandler(capacity=10_000)
        logging.getLogger("zlavi").addHandler(self._notices)

    def ping(self) -> None:
        """Return as soon as the worker is up."""

    def run(self, job: bytes) -> bytes:
        """The outcome of one job."""
        result, error = None, None
        try:
            result = self._work(pickle.loads(job))
        except (zlavi.ZlaviError, OSError) as failure:
            error = failure
        notices = [record.getMessage() for record in self._notices.buffer]
        self._notices.flush()
        return pickle.dumps(Outcome(result, error, notices))

    @cached_property
    def _work(self) -> Callable[[Any], Any]:
        if this_node() != self._home_node:
            if self._cache_dir:
                raise zlavi.InputError(
                    f"cache_dir={self._cache_dir!r} would be one cache for several machines. "
                    "Leave it out, and set ZLAVI_CACHE_DIR on each node."
                )
            # The home folder may be a network drive, where SQLite is unsafe to share.
            folder = zlavi.Settings().cache_folder / "nodes" / platform.node()
            os.environ["ZLAVI_CACHE_DIR"] = str(folder)
        return self._make()


def this_node() -> str:
    """The id of the Ray node that this process runs on."""
    return ray.get_runtime_context().get_node_id()
