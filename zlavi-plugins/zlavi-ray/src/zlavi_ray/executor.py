"""The executor and its options."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, TypeVar

from msgspec import Meta

import zlavi
from zlavi_ray.allocation import Allocation

In = TypeVar("In")
Out = TypeVar("Out")


@dataclass
class RayExecutor(zlavi.Executor):
    """Spreads jobs over Ray actors."""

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
        """A job whose worker or node is lost goes to another worker."""
        from zlavi_ray.connection import connected
        from zlavi_ray.stream import Stream, live_nodes

        gpus = 0 if self.context.settings.device == "cpu" else self.gpus
        with connected(self.address):
            allocation = Allocation.fit(live_nodes(), self.workers, self.cpus, gpus)
            yield from Stream(make_worker, allocation, self.context).map(jobs)
