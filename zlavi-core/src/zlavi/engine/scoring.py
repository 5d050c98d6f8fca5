"""From a stream of items to fused batches: wording, then the pipeline here or in an executor."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from more_itertools import chunked

from zlavi.components.executor import Executor
from zlavi.components.fuser import Fuser
from zlavi.components.registry import Registry
from zlavi.components.task import Task
from zlavi.data.questions import Item, Question
from zlavi.engine.batches import Batch, Job, beliefs_of
from zlavi.engine.pipeline import Pipeline

BATCH_ROWS = 512


@dataclass(frozen=True)
class Scoring:
    """Words, scores and fuses the rows of one task."""

    task: Task
    pipeline: Pipeline
    registry: Registry
    executor: Executor | None

    def batches(self, items: Iterable[Item], job: Job, size: int | None = None) -> Iterator[Batch]:
        """The items in order. `job` says what is wanted, and gets each batch's questions."""
        context = self.pipeline.context
        rows = self.executor.batch_rows if self.executor else BATCH_ROWS
        waiting: deque[tuple[list[Item], list[Question]]] = deque()

        def jobs() -> Iterator[Job]:
            for number, some in enumerate(chunked(items, rows), start=1):
                questions = self.questions(some)
                waiting.append((some, questions))
                context.progress.batches_left = max((size or 0) / rows - number, 0)
                yield replace(job, questions=questions)

        if self.executor:
            results = self.executor.map(partial(Pipeline, context.settings, self.registry), jobs())
        else:
            results = map(self.pipeline, jobs())
        for scored in results:
            yield Batch(*waiting.popleft(), scored, beliefs_of(scored.scores, job.fuser))

    def questions(self, items: Iterable[Item]) -> list[Question]:
        """A question for each item that has a text."""
        with self.pipeline.lock:  # A task may embed its labels.
            return [self.task.question(item.row) for item in items if not item.row.is_empty]

    def plan(self, item: Item) -> str:
        """What the task has to say of an item's labels."""
        with self.pipeline.lock:
            return self.task.plan(item.row)

    def fitted(self, fuser: Fuser, examples: list[Item]) -> Fuser:
        """The fuser as some labelled rows leave it."""
        labelled = [
            (item, item.gold.right[0]) for item in examples if item.gold and item.gold.right
        ]
        questions = self.questions(item for item, _ in labelled)
        if not questions or not fuser.learns_from({question.kind for question in questions}):
            return fuser
        scores = self.pipeline(Job(questions, fuser, on_demand=False)).scores
        fitted = fuser.learn(scores, np.array([right for _, right in labelled]))
        return fitted.within(fuser.context, fuser.name)
