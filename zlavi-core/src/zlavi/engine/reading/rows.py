"""Rows of named cells, from a format's table or from Python objects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import median_high
from typing import Any

from more_itertools import spy

from zlavi.data.cells import listed, shown, width
from zlavi.data.errors import InputError
from zlavi.data.tables import HEAD_ROWS, Cells, Table
from zlavi.engine.reading.header import Header, keyed

NO_HEADER = 0


@dataclass
class Rows:
    """One pass over the rows, each after its number in the input."""

    name: str
    cells: Iterable[tuple[int, Cells]] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    """The header as given, by the cells' keys. Empty where each row brings its own names."""
    unit: str = "row"
    sheet: str = ""
    header_number: int | None = None
    """Where the header stood, or `NO_HEADER`, if it was looked for among the rows."""
    preamble: Sequence[Sequence[Any]] = ()
    remarks: Sequence[str] = ()
    doubt: str = ""
    style: Mapping[str, Any] = field(default_factory=dict)

    def fault(self, number: int, cause: object) -> InputError:
        """An error that names its place."""
        return InputError(f"{self.name}, {self.unit} {number}: {cause}")


def object_rows(name: str, data: object) -> Rows:
    """Texts and mappings, or a single one."""
    records = [data] if isinstance(data, str | bytes | Mapping) else data
    if not isinstance(records, Iterable):
        raise InputError(f"{name} should hold texts or rows, not {shown(data)}.")
    return Rows(name, enumerate(map(_named, records), start=1))


def frame_rows(frame: Any) -> Rows:
    """A pandas DataFrame."""
    titles = keyed(frame.columns)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    cells = (dict(zip(titles, row, strict=True)) for row in rows)
    return Rows("The data", enumerate(cells, start=1), titles)


def table_rows(name: str, table: Table, header: Header, number: int | None = None) -> Rows:
    """A format's table. A grid's header is looked for, unless its `number` is given."""
    if table.sheet:
        name = f"{name}, sheet {shown(table.sheet)}"
    rows = Rows(name, unit=table.unit, sheet=table.sheet, style=table.style)
    rows.remarks, rows.doubt = table.remarks, table.doubt
    if not table.grid:
        rows.cells = ((number, _named(record)) for number, record in table.records)
        return rows
    head, records = spy(table.records, max(HEAD_ROWS, number or 0))
    if table.header is not None:
        rows.titles = keyed(table.header)
    elif not any(width(row) for _, row in head):
        raise InputError(f"{name} is empty.")
    elif number == NO_HEADER:
        rows.header_number = NO_HEADER
        rows.titles = keyed(range(1, _first_length(head) + 1))
    else:
        index = _header_index(rows, head, header, number)
        *above, (rows.header_number, titles) = islice(records, index + 1)
        rows.preamble, rows.titles = [row for _, row in above], keyed(titles)
    rows.cells = _grid_cells(rows, records)
    return rows


def _named(record: Any) -> Cells:
    return record if isinstance(record, Mapping) else {"text": record}


def _first_length(head: list[tuple[int, Any]]) -> int:
    """A longer row is then refused, since its text may hold a bare delimiter."""
    return next(len(row) for _, row in head if width(row))


def _header_index(
    rows: Rows, head: list[tuple[int, Any]], header: Header, number: int | None
) -> int:
    if number is not None:
        numbers = {found: index for index, (found, row) in enumerate(head) if width(row)}
        if number not in numbers:
            raise rows.fault(number, "No row starts here, so it cannot be the header.")
        return numbers[number]
    grid = [row for _, row in head]
    if (index := header.find(grid)) is not None:
        return index
    # No row has a known title, so an error will list the likeliest one.
    usual = median_high(filter(None, map(width, grid)))
    return next(index for index, row in enumerate(grid) if width(row) >= min(usual, 2))


def _grid_cells(rows: Rows, records: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Cells]]:
    """A short row lacks the keys of its last cells."""
    columns = len(rows.titles)
    for number, row in _without_gaps(records, columns):
        if len(row) > columns and width(row) > columns:
            raise rows.fault(
                number,
                f"Expected {columns} cells, but found {len(row)}: {listed(row)}. A cell that "
                "holds the delimiter needs double quotes.",
            )
        yield number, dict(zip(rows.titles, row, strict=False))


def _without_gaps(
    rows: Iterable[tuple[int, Sequence[Any]]], columns: int
) -> Iterator[tuple[int, Sequence[Any]]]:
    """Drop empty rows, except between the rows of a single column, where they are empty texts."""
    gap: list[int] = []
    for number, row in rows:
        if not width(row):
            if columns == 1:
                gap.append(number)
            continue
        if gap:
            yield from ((empty, [""]) for empty in gap)
            gap.clear()
        yield number, row
