"""The executor and its options."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, TypeVar

from msgspec import Meta

import zlavi
from zlavi_ray.pool import Pool

In = TypeVar("In")
Out = TypeVar("Out")


@dataclass
class RayExecutor(zlavi.Executor):
    """Spreads jobs over a pool of Ray Data workers."""

    address: str | None = None
    """A cluster's HOST:PORT, or "auto". By default a private Ray runs on this machine."""
    workers: Annotated[int, Meta(ge=1)] | None = None
    """By default as many as fit."""
    cpus: Annotated[int, Meta(ge=1)] | None = None
    """Cores for each worker: by default up to four."""
    gpus: Annotated[float, Meta(ge=0, le=1)] | None = None
    """Each worker's share of a GPU: by default a whole one, if there are any."""

    def map(
        self, make_worker: Callable[[], Callable[[In], Out]], jobs: Iterable[In]
    ) -> Iterator[Out]:
        """Ray replaces a worker that dies. If a node is lost, a new pool takes over its jobs."""
        from ray.exceptions import RayActorError

        from zlavi_ray.connection import connected
        from zlavi_ray.stream import NodeLostError, live_nodes, stream

        unfinished: deque[In] = deque()

        def noted(job: In) -> In:
            unfinished.append(job)
            return job

        unread = map(noted, jobs)
        gpus = 0 if self.context.settings.device == "cpu" else self.gpus
        with connected(self.address):
            while True:
                pool = Pool.fit(list(live_nodes().values()), self.workers, self.cpus, gpus)
                remaining = chain(list(unfinished), unread)
                try:
                    for result in stream(make_worker, remaining, pool, self.context):
                        unfinished.popleft()
                        yield result
                except NodeLostError:
                    self.context.progress.notice("A Ray node was lost. The others take its jobs.")
                except RayActorError as error:
                    raise zlavi.UnavailableError(
                        f"A Ray worker cannot start: {str(error).strip().splitlines()[-1]}. "
                        "Every node needs zlavi-ray and the plugins in use."
                    ) from error
                else:
                    return
