"""A stream of jobs through one Ray Data pool, whose workers last as long as the stream.

Ray Data cannot read from an iterator. So an actor holds the jobs that are under way, and the data
set holds only their numbers. Ray can repeat any step after a failure, since a job is kept until
its result has been read.
"""

import asyncio
import itertools
import logging
import os
import pickle
import platform
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cached_property
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

import ray
import ray.data

import zlavi
from zlavi_ray.pool import Pool

ATTEMPTS = 3
JOBS_PER_WORKER = 3
"""How far reading may run ahead of the oldest unfinished job."""
_SECONDS_BETWEEN_ROLL_CALLS = 2


class NodeLostError(Exception):
    """A node that the pool counted on is gone. Ray would wait for ever to replace its workers."""


class _Outcome(NamedTuple):
    result: Any
    error: Exception | None
    notices: list[str]


class _Feed:
    def __init__(self) -> None:
        self._jobs: defaultdict[int, asyncio.Future[bytes | None]] = defaultdict(asyncio.Future)
        self._attempts: Counter[int] = Counter()
        self._read = 0

    async def put(self, number: int, job: bytes | None) -> None:
        """None ends the stream."""
        self._jobs[number].set_result(job)

    async def exists(self, number: int) -> bool:
        return number < self._read or await asyncio.shield(self._jobs[number]) is not None

    async def take(self, number: int) -> bytes | None:
        """None for a job that kills every worker, which Ray would retry for ever."""
        self._attempts[number] += 1
        return self._jobs[number].result() if self._attempts[number] <= ATTEMPTS else None

    async def drop_oldest(self) -> None:
        del self._jobs[self._read], self._attempts[self._read]
        self._read += 1


class _Worker:
    def __init__(
        self, make: Callable[[], Callable[[Any], Any]], feed: Any, home: str, cache_dir: str | None
    ) -> None:
        self._make, self._feed, self._home, self._cache_dir = make, feed, home, cache_dir
        self._notices = BufferingHandler(capacity=10_000)
        logging.getLogger("zlavi").addHandler(self._notices)

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        job = ray.get(self._feed.take.remote(int(row["number"])))
        result, error = None, None
        try:
            if job is None:
                raise zlavi.UnavailableError(
                    f"{ATTEMPTS} Ray workers died on the same batch. If they ran out of memory, "
                    "lower ray.workers with --set. A new run resumes from the caches."
                )
            result = self._work(pickle.loads(job))
        except (zlavi.ZlaviError, OSError) as failure:
            error = failure
        notices = [record.getMessage() for record in self._notices.buffer]
        self._notices.flush()
        return {"outcome": pickle.dumps(_Outcome(result, error, notices))}

    @cached_property
    def _work(self) -> Callable[[Any], Any]:
        if _this_node() != self._home:
            if self._cache_dir:
                raise zlavi.InputError(
                    f"cache_dir={self._cache_dir!r} would be one cache for several machines. "
                    "Leave it out, and set ZLAVI_CACHE_DIR on each node."
                )
            # The home folder may be a network drive, where SQLite is unsafe to share.
            folder = zlavi.Settings().cache_folder / "nodes" / platform.node()
            os.environ["ZLAVI_CACHE_DIR"] = str(folder)
        return self._make()


def stream(
    make_worker: Callable[[], Callable[[Any], Any]],
    jobs: Iterable[Any],
    pool: Pool,
    context: zlavi.Context,
) -> Iterator[Any]:
    """One result for each job, in order."""
    here = {"num_cpus": 0, "label_selector": {"ray.io/node-id": _this_node()}}
    feed: Any = ray.remote(_Feed).options(**here).remote()
    cache_dir = context.settings.cache_dir if context.settings.cache else None
    outcomes = _outcomes(feed, here, pool, (make_worker, feed, _this_node(), cache_dir))

    def next_result() -> Any:
        result, error, notices = next(outcomes)
        feed.drop_oldest.remote()
        for notice in notices:
            context.progress.notice(f"On a worker: {notice}")
        if error:
            raise error
        return result

    try:
        sent, ahead = 0, JOBS_PER_WORKER * pool.workers
        for job in jobs:
            feed.put.remote(sent, pickle.dumps(job))
            sent += 1
            if sent >= ahead:
                yield next_result()
        for _ in range(min(sent, ahead - 1)):
            yield next_result()
        feed.put.remote(sent, None)  # Only now, since this also ends the roll calls.
        if sent:
            next(outcomes, None)  # Lets Ray Data finish and release its workers.
    finally:
        outcomes.close()
        ray.kill(feed)


def _outcomes(
    feed: Any, here: dict[str, Any], pool: Pool, arguments: tuple[object, ...]
) -> Generator[_Outcome, None, None]:
    nodes = set(live_nodes())

    def numbers(_row: dict[str, Any]) -> Iterator[dict[str, int]]:
        for number in itertools.count():
            exists = feed.exists.remote(number)
            while not ray.wait([exists], timeout=_SECONDS_BETWEEN_ROLL_CALLS)[0]:
                if not nodes.issubset(live_nodes()):
                    raise NodeLostError
            if not ray.get(exists):
                return
            yield {"number": number}

    start = ray.data.from_items([0])
    options = start.context
    options.execution_options.preserve_order = True
    options.target_max_block_size = 1  # Each job is a block of its own, and is passed on at once.
    options.execution_no_progress_timeout_s = -1  # One job can draw pictures for hours.
    options.raise_original_map_exception = True
    options.enable_progress_bars = options.print_on_execution_start = False
    results = start.flat_map(numbers, **here).map(
        _Worker,
        fn_constructor_args=arguments,
        compute=ray.data.ActorPoolStrategy(size=pool.workers, max_tasks_in_flight_per_actor=1),
        num_cpus=pool.cpus,
        num_gpus=pool.gpus,
    )
    # Prefetching would wait for a job that is sent only after this result is read.
    batch: Any
    for batch in results.iter_batches(batch_size=None, prefetch_batches=0, batch_format="pyarrow"):
        yield from map(pickle.loads, batch["outcome"].to_pylist())


def live_nodes() -> dict[str, dict[str, float]]:
    """The resources of each node that is up."""
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    return {node["NodeID"]: node["Resources"] for node in nodes if node["Alive"]}


def _this_node() -> str:
    return ray.get_runtime_context().get_node_id()
