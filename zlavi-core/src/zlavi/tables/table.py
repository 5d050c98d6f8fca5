"""Rows of named cells: what every format is read into, and written from."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from zlavi.data.errors import InputError
from zlavi.tables.values import folded, is_blank, written

Cells = Mapping[str, Any]
HEAD_ROWS = 30
"""How far down the header is looked for."""


@dataclass
class Style:
    """What an output file takes over from the input, where its format allows."""

    preamble: Sequence[Sequence[Any]] = ()
    """The rows above the header."""
    delimiter: str = ","
    encoding: str = "utf-8"
    sheet: str = "Answers"
    types: Mapping[str, Any] = field(default_factory=dict)
    """Arrow types by column."""


@dataclass
class Table:
    """A stream of rows, each with its number in the input."""

    name: str
    unit: str
    """What the numbers count: "line" or "row"."""
    rows: Iterable[tuple[int, Cells]]
    titles: Mapping[str, str] = field(default_factory=dict)
    """The header as given, by the cells' keys. Empty where each row brings its own names."""
    size: int | None = None
    style: Style = field(default_factory=Style)

    def fault(self, number: int, cause: object) -> InputError:
        """An error that names its place."""
        return InputError(f"{self.name}, {self.unit} {number}: {cause}")


@dataclass
class Grid:
    """A table to write. `rows` starts a fresh pass each time it is called."""

    titles: Mapping[str, str]
    rows: Callable[[], Iterator[list[Any]]]
    style: Style


def record(value: Any) -> Cells:
    """A mapping as it is, or anything else as a row's text."""
    return value if isinstance(value, Mapping) else {"text": value}


def keyed(header: Iterable[Any]) -> dict[str, str]:
    """Titles by a key that tells blank and repeated ones apart."""
    titles: dict[str, str] = {}
    for number, title in enumerate(map(written, header), start=1):
        key = title
        while is_blank(key) or key in titles:
            key = f"{key} (column {number})".strip()
        titles[key] = title
    return titles


def width(row: Sequence[Any]) -> int:
    """The length of a row without its trailing blank cells."""
    length = len(row)
    while length and is_blank(row[length - 1]):
        length -= 1
    return length


def find_header(head: Sequence[Sequence[Any]], names: Container[str]) -> int | None:
    """The index of the row that has one of these folded names as a title.

    Only a row at the top, or under a title or an empty row, can be the header: any other cell
    that says "question" is a value.
    """
    filled = [sum(not is_blank(cell) for cell in row) for row in head]
    candidates = [
        index
        for index, (row, above) in enumerate(zip(head, [0, *filled], strict=False))
        if above < min(2, filled[index]) and any(folded(written(cell)) in names for cell in row)
    ]
    return max(candidates, key=lambda index: width(head[index]), default=None)


def header_index(name: str, head: Sequence[Sequence[Any]], names: Container[str]) -> int:
    """The header's index. If no row has the names, the first, so that its titles get listed."""
    index = find_header(head, names)
    if index is None:
        index = next((index for index, row in enumerate(head) if width(row)), None)
    if index is None:
        raise InputError(f"{name} is empty.")
    return index


def without_gaps(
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
