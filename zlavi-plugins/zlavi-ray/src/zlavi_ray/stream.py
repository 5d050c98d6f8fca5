"""A stream of jobs through Ray actors, which last as long as the stream.

Only a worker that is up gets a job, so none waits for a worker that has nowhere to start.
"""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

import zlavi
from zlavi_ray.allocation import Allocation
from zlavi_ray.worker import Outcome, Worker, this_node

ATTEMPTS = 3
JOBS_PER_WORKER = 3
"""How far reading may run ahead of the oldest unfinished job."""
_SECONDS_BETWEEN_CHECKS = 2


@dataclass
class _Job:
    data: bytes
    assigned: bool = False
    deaths: int = 0
    outcome: Outcome | None = None


class Stream:
    """Gives each job to an idle worker, and to another if that one dies."""

    def __init__(
        self,
        make_worker: Callable[[], Callable[[Any], Any]],
        allocation: Allocation,
        context: zlavi.Context,
    ) -> None:
        """No worker starts before `map`."""
        cache_dir = context.settings.cache_dir if context.settings.cache else None
        self._arguments = (make_worker, this_node(), cache_dir)
        self._allocation = allocation
        self._progress = context.progress
        self._failed_starts = 0
        self._idle: list[Any] = []
        self._calls: dict[Any, tuple[Any, _Job | None]] = {}
        """The worker and job of each call under way. A ping has no job."""

    def map(self, jobs: Iterable[Any]) -> Iterator[Any]:
        """One result for each job, in order."""
        unread = (_Job(pickle.dumps(job)) for job in jobs)
        window = deque(islice(unread, JOBS_PER_WORKER * self._allocation.workers))
        try:
            for _ in range(min(self._allocation.workers, len(window))):
                self._start_worker()
            while window:
                self._assign(window)
                if outcome := window[0].outcome:
                    window.popleft()
                    yield self._result(outcome)
                    window.extend(islice(unread, 1))
                else:
                    self._await_reply()
        finally:
            for worker in [*self._idle, *(worker for worker, _ in self._calls.values())]:
                ray.kill(worker)

    def _start_worker(self) -> None:
        _, cpus, gpus = self._allocation
        actor = ray.remote(Worker).options(
            num_cpus=cpus, num_gpus=gpus, scheduling_strategy="SPREAD"
        )
        self._ping(actor.remote(*self._arguments))

    def _ping(self, worker: Any) -> None:
        self._calls[worker.ping.remote()] = worker, None

    def _assign(self, window: Iterable[_Job]) -> None:
        waiting = (job for job in window if not job.assigned)
        for job in islice(waiting, len(self._idle)):
            worker = self._idle.pop()
            job.assigned = True
            self._calls[worker.run.remote(job.data)] = worker, job

    def _await_reply(self) -> None:
        done, _ = ray.wait(list(self._calls), timeout=_SECONDS_BETWEEN_CHECKS)
        if not done:
            # Ray would wait for ever if the nodes that are left had room for no worker.
            Allocation.fit(live_nodes(), 1, self._allocation.cpus, self._allocation.gpus)
            return
        worker, job = self._calls.pop(done[0])
        self._idle.append(worker)
        try:
            reply = ray.get(done[0])
        except RayTaskError:
            raise  # A bug in the job's own code.
        except RayError as error:
            ray.kill(self._idle.pop())
            if job:
                self._reassign(job, error)
            else:
                self._count_failed_start(error)
            self._start_worker()
        else:
            self._failed_starts = 0
            if job:
                job.outcome = pickle.loads(reply)

    def _count_failed_start(self, error: RayError) -> None:
        """One may be bad luck: Ray starts workers on a dead node until it notices the death."""
        self._failed_starts += 1
        broken = isinstance(error, RayActorError) and error.actor_init_failed
        if broken or self._failed_starts >= ATTEMPTS * self._allocation.workers:
            raise zlavi.UnavailableError(
                f"A Ray worker cannot start: {str(error).strip().splitlines()[-1].rstrip('.')}. "
                "Every node needs zlavi-ray and the plugins in use."
            ) from error

    def _reassign(self, job: _Job, error: RayError) -> None:
        job.assigned = False
        job.deaths += 1
        if job.deaths == ATTEMPTS:
            raise zlavi.UnavailableError(
                f"{ATTEMPTS} Ray workers died on the same batch. If they ran out of memory, "
                "lower ray.workers with --set. A new run resumes from the caches."
            ) from error
        self._progress.notice("A Ray worker was lost. Another takes its job.")
        # If its whole node is gone, idle neighbours must not use up the job's attempts.
        while self._idle:
            self._ping(self._idle.pop())

    def _result(self, outcome: Outcome) -> Any:
        for notice in outcome.notices:
            self._progress.notice(f"On a worker: {notice}")
        if outcome.error:
            raise outcome.error
        return outcome.result


def live_nodes() -> list[dict[str, float]]:
    """The resources of each node that is up."""
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    return [node["Resources"] for node in nodes if node["Alive"]]
