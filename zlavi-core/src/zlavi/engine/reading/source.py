"""Items to solve, with the way back to the user's rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from zlavi.components.base import Context
from zlavi.components.registry import Registry
from zlavi.data.questions import Item
from zlavi.engine.formats import Formats
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.rows import Rows
from zlavi.engine.writing import Output, Write


@dataclass
class Source:
    """Items to solve, and the way to write them back with their answers."""

    items: Iterable[Item]
    """They can be gone through again, unless they are an iterator."""
    formats: Formats
    rows: Rows = field(default_factory=lambda: Rows("The data"))
    labels: Options = field(default_factory=Options)
    named: set[str] = field(default_factory=set)
    """The fields that were found under a name that the user gave."""
    multi_label: bool = False

    @classmethod
    def of(
        cls,
        items: Iterable[Item],
        *,
        multi_label: bool = False,
        registry: Registry | None = None,
        context: Context | None = None,
    ) -> Self:
        """Items that came from no table, such as a task's data set."""
        return cls(items, Formats(registry, context), multi_label=multi_label)

    @property
    def size(self) -> int | None:
        """How many items there are, unless they come from a stream."""
        return len(self.items) if isinstance(self.items, Sized) else None

    @property
    def counts(self) -> Counter[str]:
        """Events for the run's summary. They are complete once the writer is closed."""
        return self.formats.context.counts

    def writer(self, path: Path) -> AbstractContextManager[Write]:
        """Write items with their answers. What the format cannot hold is refused at once."""
        rows, file_format = self.rows, self.formats.for_writing(path)
        output = Output(path, file_format, rows.titles, rows.preamble, rows.style, self.multi_label)
        if not isinstance(self.items, Iterator):
            output.check(self.items)
        return output.writer()
