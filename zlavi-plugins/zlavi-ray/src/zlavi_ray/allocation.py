"""How many workers to start, and what to reserve for each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import zlavi

_MOST_CPUS = 4


class Allocation(NamedTuple):
    """A number of equal workers."""

    workers: int
    cpus: int
    gpus: float

    @classmethod
    def fit(
        cls,
        nodes: Sequence[Mapping[str, float]],
        workers: int | None = None,
        cpus: int | None = None,
        gpus: float | None = None,
    ) -> Self:
        """Settle the open choices by each node's resources."""
        if gpus is None:
            gpus = 1 if any(node.get("GPU") for node in nodes) else 0

        def room(cores: int) -> int:
            needs = {"CPU": cores, "GPU": gpus}
            return sum(
                min(int(node.get(name, 0) / need) for name, need in needs.items() if need)
                for node in nodes
            )

        # By default use every GPU or, with none, every node.
        wanted = workers or (room(cpus or 1) if gpus else sum("CPU" in node for node in nodes))
        cpus = cpus or next((n for n in range(_MOST_CPUS, 1, -1) if room(n) >= wanted), 1)
        if room(cpus) < (workers or 1):  # Ray would wait for ever.
            raise zlavi.InputError(
                f"Ray has room for {room(cpus)} workers with {cpus} CPUs and {gpus:g} GPUs each, "
                f"not {workers or 1}. Lower ray.workers, ray.cpus or ray.gpus with --set."
            )
        return cls(workers or room(cpus), cpus, gpus)
