"""The Python API: from rows to answers."""

import heapq
import os
import random
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from more_itertools import chunked

from zlavi.components.executor import Executor
from zlavi.components.fuser import Fuser
from zlavi.components.progress import Progress
from zlavi.components.registry import Registry
from zlavi.components.task import Task
from zlavi.data.answers import decide, is_empty
from zlavi.data.errors import InputError
from zlavi.data.pictures import Picture
from zlavi.data.questions import Item, Row
from zlavi.data.results import Config, Result, Summary
from zlavi.data.settings import Settings, catalogue
from zlavi.engine import reading
from zlavi.engine.adapt import BLOCK_ROWS, adapt
from zlavi.engine.pipeline import Job, Pipeline, Scored
from zlavi.fusion.calibrated import CalibratedFuser
from zlavi.storage.atomic import refuse_overlap
from zlavi.storage.runs import RunWriter

BATCH_ROWS = 512


class Request(TypedDict, total=False):
    """The keyword arguments of `Solver.solve`."""

    task: str | None
    """A data set to solve or, with data, the task that words it."""
    limit: int | None
    """Solve a seeded random sample of this many rows, in their order."""
    columns: Mapping[str, str] | None
    """Which column holds what, such as {"text": "Body"}."""
    encoding: str | None
    """The encoding of the data's and the examples' files. By default it is detected."""
    examples: reading.Data | None
    """Labelled rows to fit the fuser on."""
    output: str | os.PathLike[str] | None
    """A file for the input's rows with their answers."""
    save: str | os.PathLike[str] | None
    """A file for the whole run."""
    explain: bool
    """Record the pictures behind each answer, as a saved run always does."""
    keep_answers: bool
    """False leaves the answers out of the result, so that memory stays flat."""


class Imagined(NamedTuple):
    """A picture that a text brings to mind."""

    picture: Picture
    imaginer: str
    match: float


class Solver:
    """Answers questions, and keeps its models loaded between calls."""

    def __init__(
        self,
        preset: str = "fast",
        *,
        registry: Registry | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> None:
        """Any field of `Settings` overrides the preset's."""
        self.settings = Settings.from_preset(preset, **settings)
        self.progress = progress or Progress()
        self.registry = registry or Registry.installed()
        if registry is None:
            for problem in self.registry.problems:
                self.progress.notice(problem)
        self.registry.check_names(settings.get("options") or {})
        self._pipeline = Pipeline(self.settings, self.registry, self.progress)
        self._build = partial(self.registry.build, context=self._pipeline.context)
        self._fuser = self._build("fuser", self.settings.fuser, Fuser)
        executor = self.settings.executor
        self._executor = self._build("executor", executor, Executor) if executor else None

    def solve(
        self,
        data: reading.Data | None = None,
        labels: reading.Labels | None = None,
        **request: Unpack[Request],
    ) -> Result:
        """Answer texts, rows, a DataFrame, a file or a task's own data set."""
        started = time.perf_counter()
        if unknown := sorted(request.keys() - Request.__annotations__):
            raise InputError(f"solve() takes no {unknown[0]!r}. Settings go to Solver().")
        output, save = request.get("output"), request.get("save")
        refuse_overlap([data, labels, request.get("examples")], [output, save])
        task = self._build("task", request.get("task") or catalogue()["default_task"], Task)
        source, fuser = self._read(task, data, labels, request)
        if (limit := request.get("limit")) is not None:
            source.items = _sample(source.items, limit, self.settings.seed)

        config = Config(
            settings=self.settings,
            task=task.name,
            limit=limit,
            fuser_options=fuser.option_values(),
            versions={entry.package: entry.version for entry in self.registry.entries},
        )
        summary = Summary(config, task.tally, keep=request.get("keep_answers", True))
        explain = bool(save or request.get("explain"))
        job = Job([], fuser, self.settings.on_demand, explain, self.settings.adapt)
        with ExitStack() as stack:
            run = stack.enter_context(RunWriter.open(Path(save))) if save else None
            writing = stack.enter_context(ExitStack())
            write = writing.enter_context(source.writer(Path(output))) if output else None
            advance = stack.enter_context(self.progress.track("Solving", source.size))
            for batch, scored in self._score(task, source.items, job, source.size):
                answers = list(decide(batch, scored.scores, fuser, scored.imagined, self.settings))
                summary.add(answers, scored.thumbnails)
                summary.add_work(scored.scores.cards, scored.counts, scored.seconds)
                if write:
                    for item, answer in zip(batch, answers, strict=True):
                        write(item, answer)
                if run:
                    run.add(answers, scored.thumbnails)
                advance(len(batch))
            writing.close()  # Writing adds to the source's counts.
            summary.add_work(counts=source.counts, seconds={"total": time.perf_counter() - started})
            result = summary.result()
            if run:
                run.finish(result)
        return result

    def imagine(self, text: str) -> list[Imagined]:
        """The pictures that a text brings to mind, best first."""
        imaginers = {imaginer.name: imaginer for imaginer in self._pipeline.imaginers}
        if not imaginers or not text.strip():
            raise InputError("Imagining needs a text, and an imaginer that makes pictures.")
        imagined = [
            Imagined(imaginers[found.imaginer].picture(id_), found.imaginer, match)
            for found in self._pipeline.vision.imagine(text, list(imaginers.values()))
            for id_, match, weight in zip(found.pictures, found.match, found.weight, strict=True)
            if weight
        ]
        return sorted(imagined, key=lambda one: -one.match)

    def _read(
        self, task: Task, data: reading.Data | None, labels: reading.Labels | None, request: Request
    ) -> tuple[reading.Source, Fuser]:
        """The rows to solve, and the fuser as the examples leave it."""
        if isinstance(labels, Iterator):  # Rows and examples both read the labels.
            labels = list(labels)
        multi_label, examples = self.settings.multi_label, request.get("examples")
        shared: dict[str, Any] = {
            "multi_label": multi_label,
            "registry": self.registry,
            "context": self._pipeline.context,
        }
        columns, encoding = request.get("columns"), request.get("encoding")
        read = partial(reading.read, columns=columns, encoding=encoding, **shared)
        if data is not None:
            source = read(data, labels)
        elif labels is not None and examples is None:
            raise InputError("Labels were given, but no texts.")
        else:
            source = reading.Source.of(task.items(), **shared)
        if examples is None:
            return source, self._fuser
        return source, self._learn(task, read(examples, labels).items)

    def _score(
        self, task: Task, items: Iterable[Item], job: Job, size: int | None
    ) -> Iterator[tuple[list[Item], Scored]]:
        rows = self._executor.batch_rows if self._executor else BATCH_ROWS
        waiting: deque[list[Item]] = deque()

        def jobs() -> Iterator[Job]:
            for number, batch in enumerate(chunked(items, rows), start=1):
                waiting.append(batch)
                self.progress.batches_left = max((size or 0) / rows - number, 0)
                yield replace(job, questions=[task.question(row) for row in _asked(batch)])

        if self._executor:
            results = self._executor.map(partial(Pipeline, self.settings), jobs())
        else:
            results = map(self._pipeline, jobs())
        batches = ((waiting.popleft(), scored) for scored in results)
        if not job.embed:
            yield from batches
            return
        guide = job.fuser if job.fuser.calibrated else CalibratedFuser()
        for block in chunked(batches, BLOCK_ROWS // rows):
            adapt([(_asked(batch), scored) for batch, scored in block], guide)
            yield from block

    def _learn(self, task: Task, examples: Iterable[Item]) -> Fuser:
        labelled = [
            (item.row, item.gold) for item in examples if item.gold and not is_empty(item.row)
        ]
        if not labelled:
            raise InputError(
                "The examples have no labelled row: they need a label or answer column."
            )
        job = Job([task.question(row) for row, _ in labelled], self._fuser, on_demand=False)
        right = np.array([gold.right[0] for _, gold in labelled])
        return self._fuser.learn(self._pipeline(job).scores, right)


def solve(
    data: reading.Data | None = None, labels: reading.Labels | None = None, **arguments: Any
) -> Result:
    """Make a solver and use it once. Takes the arguments of both `Solver` and `Solver.solve`."""
    request = {name: arguments.pop(name) for name in Request.__annotations__ if name in arguments}
    return Solver(**arguments).solve(data, labels, **request)


def _asked(batch: list[Item]) -> list[Row]:
    return [item.row for item in batch if not is_empty(item.row)]


def _sample(items: Iterable[Item], size: int, seed: int) -> list[Item]:
    """A sample in input order. A larger one with the same seed contains a smaller one."""
    if size < 1:
        raise InputError(f"The limit must be at least 1, not {size}.")
    draw = random.Random(seed).random
    chosen = heapq.nsmallest(size, enumerate(items), key=lambda _: draw())
    return [item for _, item in sorted(chosen, key=lambda pair: pair[0])]
