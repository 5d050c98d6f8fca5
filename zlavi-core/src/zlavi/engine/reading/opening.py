"""A file or a Python object, which can give its rows again unless it is a stream."""

import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import spy

from zlavi.data.cells import listed, shown
from zlavi.data.errors import InputError
from zlavi.data.tables import HEAD_ROWS, InputFile, Table
from zlavi.engine.formats import Formats
from zlavi.engine.reading.header import Header
from zlavi.engine.reading.rows import Rows, frame_rows, object_rows, table_rows

Data = os.PathLike[str] | str | Iterable[Any]
"""A file, one text, or rows: texts, mappings, or a pandas Series or DataFrame."""


@dataclass
class Input:
    """The user's data, and what they said of how to open it."""

    data: Data
    header: Header
    formats: Formats
    sheet: str | None = None
    header_number: int | None = None
    encoding: str | None = None
    legacy_encoding: str | None = None
    _loaded: Table | None = None

    @property
    def name(self) -> str:
        """What messages call a file."""
        return self._file.name

    @property
    def is_table(self) -> bool:
        """Whether it is a file or a DataFrame, whose columns the user did not just spell out."""
        return isinstance(self.data, os.PathLike) or _is_pandas(self.data, "DataFrame")

    @property
    def is_stream(self) -> bool:
        """Whether its rows can be had only once."""
        if isinstance(self.data, os.PathLike):
            return self._file.is_stream and not self._loaded
        # Having a length is not enough: a progress bar around a generator has one.
        held = isinstance(self.data, Sequence | Mapping | np.ndarray)
        return not (held or self.is_table or _is_pandas(self.data, "Series"))

    def hold(self) -> None:
        """Keep a stream in memory, so that it can be read again."""
        if not self.is_stream:
            return
        if isinstance(self.data, os.PathLike):
            table = self.table()
            self._loaded = replace(table, records=list(table.records))
        elif isinstance(self.data, Iterable):
            self.data = list(self.data)

    def rows(self) -> Rows:
        """Start a pass."""
        data: Any = self.data
        if isinstance(data, os.PathLike):
            return table_rows(self.name, self.table(), self.header, self.header_number)
        if _is_pandas(data, "Series"):
            return frame_rows(data.to_frame("text"))
        return frame_rows(data) if self.is_table else object_rows("The data", data)

    def table(self) -> Table:
        """A file's table. One that its format holds in memory is not read twice."""
        if self._loaded:
            return self._loaded
        file = self._file
        try:
            tables = list(self.formats.for_reading(file.path).read(file))
        except OSError as error:
            raise InputError(f"Cannot read {file.name}: {error.strerror or error}.") from error
        table = self._chosen(tables)
        if isinstance(table.records, Collection):
            self._loaded = table
        return table

    @property
    def _file(self) -> InputFile:
        assert isinstance(self.data, os.PathLike)
        return InputFile(Path(self.data), self.header.find, self.encoding, self.legacy_encoding)

    def _chosen(self, tables: list[Table]) -> Table:
        name = self.name
        if len(tables) == 1 and not tables[0].sheet:
            return tables[0]
        sheets = {table.sheet: table for table in tables}
        if self.sheet in sheets:
            return sheets[self.sheet]
        visible = [table for table in tables if not table.hidden]
        if self.sheet or not visible:
            wanted = shown(self.sheet) if self.sheet else "that is visible"
            raise InputError(f"{name} has no sheet {wanted}. It has: {listed(sheets)}.")
        found = [one.sheet for one in visible if self.header.find(_head(one)) is not None]
        if len(found) > 1:
            raise InputError(
                f"{name}: Several sheets could be meant: {listed(found)}. Choose with "
                "--column sheet=NAME."
            )
        return sheets[found[0]] if found else visible[0]


def _head(table: Table) -> list[Any]:
    """The first rows, which stay in the table."""
    head, records = spy(table.records, HEAD_ROWS)
    if not isinstance(table.records, Collection):
        table.records = records
    return [row for _, row in head]


def _is_pandas(data: object, kind: str) -> bool:
    pandas = sys.modules.get("pandas")  # If it is not loaded, this is none of its objects.
    return pandas is not None and isinstance(data, getattr(pandas, kind))
