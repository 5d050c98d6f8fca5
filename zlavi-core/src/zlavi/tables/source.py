"""Items to solve, with the way back to the user's rows."""

from collections.abc import Iterable, Mapping, Sized
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zlavi.data.questions import Item
from zlavi.tables.columns import Columns
from zlavi.tables.items import items_of
from zlavi.tables.labels import Labels, read_labels
from zlavi.tables.options import Options
from zlavi.tables.reading import Data, open_table
from zlavi.tables.table import Table
from zlavi.tables.writing import Write, writer


@dataclass
class Source:
    """Items to solve, and the way to write them back with their answers."""

    items: Iterable[Item]
    table: Table
    multi_label: bool = False

    @classmethod
    def of(cls, items: Iterable[Item], *, multi_label: bool = False) -> Self:
        """Items that came from no table, such as a task's data set."""
        size = len(items) if isinstance(items, Sized) else None
        return cls(items, Table("The data", "row", (), size=size), multi_label)

    @property
    def size(self) -> int | None:
        """About how many items there are, if that is cheap to tell."""
        return self.table.size

    def writer(self, path: Path) -> AbstractContextManager[Write]:
        """Write items with their answers."""
        return writer(path, self.table, multi_label=self.multi_label)


def read(
    data: Data,
    labels: Labels | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    multi_label: bool = False,
) -> Source:
    """Stream the user's rows. `columns` maps a field, such as "text", to its column's name."""
    shared = Options() if labels is None else read_labels(labels)
    fields = Columns(columns or {}, has_labels=labels is not None)
    table = open_table(data, fields.text_names, fields.sheet)
    return Source(items_of(table, fields, shared, multi_label=multi_label), table, multi_label)
