"""From a file or a Python object to rows of named cells."""

import os
import sys
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from more_itertools import spy

from zlavi.data.cells import listed, shown, width
from zlavi.data.errors import InputError
from zlavi.data.tables import HEAD_ROWS, Cells, InputFile, Table
from zlavi.engine.formats import Formats
from zlavi.engine.reading.header import find_header, keyed

Data = os.PathLike[str] | str | Iterable[Any]
"""A file, one text, or rows: texts, mappings, or a pandas Series or DataFrame."""


@dataclass
class Rows:
    """A stream of rows, each with its number in the input."""

    name: str
    cells: Iterable[tuple[int, Cells]]
    titles: Mapping[str, str] = field(default_factory=dict)
    """The header as given, by the cells' keys. Empty where each row brings its own names."""
    size: int | None = None
    unit: str = "row"
    preamble: Sequence[Sequence[Any]] = ()
    style: Mapping[str, Any] = field(default_factory=dict)

    def fault(self, number: int, cause: object) -> InputError:
        """An error that names its place."""
        return InputError(f"{self.name}, {self.unit} {number}: {cause}")


def open_rows(
    data: Data,
    names: Container[str],
    formats: Formats,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Rows:
    """`names` are folded column names, one of which marks the header."""
    if isinstance(data, os.PathLike):
        file = InputFile(Path(data), partial(find_header, names=names), encoding)
        table = _chosen_sheet(file, list(formats.for_reading(file.path).read(file)), sheet)
        return _file_rows(file, table)
    pandas = sys.modules.get("pandas")  # If it is not loaded, this is no DataFrame.
    if pandas and isinstance(data, pandas.DataFrame | pandas.Series):
        return _frame_rows(data.to_frame("text") if data.ndim == 1 else data)
    return object_rows("The data", data)


def object_rows(name: str, data: object) -> Rows:
    """Texts and mappings, or a single one."""
    rows = [data] if isinstance(data, str | bytes | Mapping) else data
    if not isinstance(rows, Iterable):
        raise InputError(f"{name} should hold texts or rows, not {shown(data)}.")
    size = len(rows) if isinstance(rows, Sized) else None
    return Rows(name, enumerate(map(_named, rows), start=1), size=size)


def _named(record: Any) -> Cells:
    return record if isinstance(record, Mapping) else {"text": record}


def _frame_rows(frame: Any) -> Rows:
    titles = keyed(frame.columns)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    cells = (dict(zip(titles, row, strict=True)) for row in rows)
    return Rows("The data", enumerate(cells, start=1), titles, len(frame))


def _chosen_sheet(file: InputFile, tables: list[Table], sheet: str | None) -> Table:
    if len(tables) == 1 and not tables[0].sheet:
        return tables[0]
    sheets = {table.sheet: table for table in tables}
    if sheet is not None:
        if sheet not in sheets:
            raise InputError(f"{file.name} has no sheet {shown(sheet)}. It has: {listed(sheets)}.")
        return sheets[sheet]
    visible = [table for table in tables if not table.hidden]
    found = [table for table in visible if file.find_header(_head(table)) is not None]
    if len(found) > 1:
        raise InputError(
            f"{file.name}: Several sheets could be meant: {listed(one.sheet for one in found)}. "
            "Choose with --column sheet=NAME."
        )
    return (found or visible)[0]


def _head(table: Table) -> list[Any]:
    head, table.records = spy(table.records, HEAD_ROWS)
    return [row for _, row in head]


def _file_rows(file: InputFile, table: Table) -> Rows:
    name = f"{file.name}, sheet {shown(table.sheet)}" if table.sheet else file.name
    rows = Rows(name, (), unit=table.unit, style=table.style)
    if not table.grid:
        rows.cells = ((number, _named(record)) for number, record in table.records)
        return rows
    head, records = _head(table), iter(table.records)
    header = table.header
    if header is None:
        index = file.find_header(head)
        if index is None:
            index = next((index for index, row in enumerate(head) if width(row)), None)
        if index is None:
            raise InputError(f"{name} is empty.")
        *rows.preamble, header = [next(records)[1] for _ in range(index + 1)]
    rows.titles = keyed(header)
    rows.cells = _grid_cells(rows, records, width(header))
    return rows


def _grid_cells(
    rows: Rows, records: Iterable[tuple[int, Any]], needed: int
) -> Iterator[tuple[int, Cells]]:
    columns = len(rows.titles)
    for number, row in _without_gaps(records, columns):
        if len(row) < needed or (len(row) > columns and width(row) > columns):
            raise rows.fault(
                number,
                f"Expected {columns} cells, but found {len(row)}: {listed(row)}. A cell that "
                "holds the delimiter or a line break needs double quotes.",
            )
        yield number, dict(zip_longest(rows.titles, row[:columns]))


def _without_gaps(
    rows: Iterable[tuple[int, Sequence[Any]]], columns: int
) -> Iterator[tuple[int, Sequence[Any]]]:
    """Drop empty rows, except between the rows of a single column, where they are empty texts."""
    gap: list[int] = []
    for number, row in rows:
        if width(row):
            yield from ((empty, [""]) for empty in gap)
            gap.clear()
            yield number, row
        elif columns == 1:
            gap.append(number)
