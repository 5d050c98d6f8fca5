"""The files that a run writes as its answers come."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from zlavi.data.answers import Answer
from zlavi.data.results import Result
from zlavi.engine.batches import Batch
from zlavi.engine.reading import Source
from zlavi.storage.runs import RunWriter

Target = str | os.PathLike[str] | None


class Outputs(ExitStack):
    """The rows with their answers, and the saved run. Each appears only if it is finished."""

    def __init__(self, source: Source, rows: Target, run: Target) -> None:
        """Open both, so that a bad path is refused before any work."""
        super().__init__()
        with ExitStack() as opening:
            self._run = opening.enter_context(RunWriter.open(Path(run))) if run else None
            self._rows = opening.enter_context(ExitStack())
            self._write = self._rows.enter_context(source.writer(Path(rows))) if rows else None
            self.push(opening.pop_all())

    def add(self, batch: Batch, answers: Sequence[Answer]) -> None:
        """Write a batch."""
        if self._write:
            for item, answer in zip(batch.items, answers, strict=True):
                self._write(item, answer)
        if self._run:
            self._run.add(answers, batch.scored.thumbnails)

    def finish_rows(self) -> None:
        """Put the file of rows in its place."""
        self._rows.close()

    def finish_run(self, result: Result) -> None:
        """Mark the saved run as whole."""
        if self._run:
            self._run.finish(result)
