"""Items to solve, with the way back to the user's rows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sized
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zlavi.components.base import Context
from zlavi.components.registry import Registry
from zlavi.data.questions import Item
from zlavi.engine.formats import Formats
from zlavi.engine.reading.columns import Columns
from zlavi.engine.reading.items import items_of
from zlavi.engine.reading.labels import Labels, read_labels
from zlavi.engine.reading.opening import Data, Rows, open_rows
from zlavi.engine.reading.options import Options
from zlavi.engine.writing import Output, Write


@dataclass
class Source:
    """Items to solve, and the way to write them back with their answers."""

    items: Iterable[Item]
    rows: Rows
    formats: Formats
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
        return cls(items, Rows("The data", ()), Formats(registry, context), multi_label)

    @property
    def size(self) -> int | None:
        """How many items there are, unless they come from a stream."""
        return len(self.items) if isinstance(self.items, Sized) else self.rows.size

    @property
    def counts(self) -> Counter[str]:
        """Events for the run's summary. They are complete once the writer is closed."""
        return self.formats.context.counts

    def writer(self, path: Path) -> AbstractContextManager[Write]:
        """Write items with their answers."""
        rows = self.rows
        output = Output(rows.titles, rows.preamble, rows.style, self.multi_label)
        return output.writer(path, self.formats.for_writing(path))


def read(
    data: Data,
    labels: Labels | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    multi_label: bool = False,
    encoding: str | None = None,
    registry: Registry | None = None,
    context: Context | None = None,
) -> Source:
    """Stream the user's rows. `columns` maps a field, such as "text", to its column's name."""
    shared = Options()
    if labels is not None:
        shared = read_labels(labels, registry=registry, context=context)
    fields = Columns(columns or {}, has_labels=labels is not None)
    formats = Formats(registry, context)
    rows = open_rows(data, fields.text_names, formats, fields.sheet, encoding)
    items = items_of(rows, fields, shared, multi_label=multi_label)
    return Source(items, rows, formats, multi_label)
