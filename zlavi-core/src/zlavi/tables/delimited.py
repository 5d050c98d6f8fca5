"""CSV and TSV."""

import csv
import re
from collections.abc import Container, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from zlavi.data.errors import InputError
from zlavi.tables import limits
from zlavi.tables.table import (
    HEAD_ROWS,
    Cells,
    Grid,
    Style,
    Table,
    find_header,
    header_index,
    keyed,
    width,
    without_gaps,
)
from zlavi.tables.textfile import TextFile
from zlavi.tables.values import listed, written

DELIMITERS = ",;\t|"
# What a spreadsheet would evaluate. A signed number or a lone dash is only a value.
_FORMULA = re.compile(r"\s*(?![+-][\d.,]*(?:[eE][+-]?\d+)?%?\s*\Z)[=+@-]")


def read_delimited(file: TextFile, names: Container[str], delimiters: str = DELIMITERS) -> Table:
    """Split at whichever delimiter brings out a header with one of the names."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CSV_CELL_CHARACTERS))
    headers = {one: _header(file, names, one) for one in delimiters}
    delimiter = max(headers, key=lambda one: (headers[one][0], len(headers[one][1])))
    padded = any(title.startswith(" ") for title in headers[delimiter][1][1:])
    rows = _split(file, delimiter, padded=padded)
    head = list(islice(rows, HEAD_ROWS))
    index = header_index(file.name, [row for _, row in head], names)
    titles = keyed(head[index][1])
    needed = width(head[index][1])

    def cells() -> Iterator[tuple[int, Cells]]:
        for number, row in without_gaps(chain(head[index + 1 :], rows), len(titles)):
            if len(row) < needed or (len(row) > len(titles) and width(row) > len(titles)):
                raise table.fault(
                    number,
                    f"Expected {len(titles)} cells, but found {len(row)}: {listed(row)}. "
                    f"A cell that holds {delimiter!r} or a line break needs double quotes.",
                )
            yield number, dict(zip(titles, row, strict=False))

    style = Style([row for _, row in head[:index]], delimiter, file.encoding)
    table = Table(file.name, "line", cells(), titles, file.size and file.size - index - 1, style)
    return table


def _header(file: TextFile, names: Container[str], delimiter: str) -> tuple[bool, Sequence[str]]:
    """Whether a delimiter brings out one of the names, and the header that it gives."""
    starts = (line[: limits.TEXT_CHARACTERS] for line in file.head)
    head = [next(csv.reader([start], delimiter=delimiter), []) for start in starts]
    index = find_header(head, names)
    return index is not None, next(filter(None, head), []) if index is None else head[index]


def _split(file: TextFile, delimiter: str, *, padded: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(file.lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    start = 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file.name}, line {start}: A quoted cell does not end properly ({error}). Put the "
            'whole cell in quotes, and write each " inside it as "".'
        ) from error


def write_csv(path: Path, grid: Grid) -> None:
    """With the input's delimiter, unless that was a tab."""
    _write(path, grid, grid.style.delimiter.replace("\t", ","))


def write_tsv(path: Path, grid: Grid) -> None:
    """Quoted in the same way as CSV."""
    _write(path, grid, "\t")


def _write(path: Path, grid: Grid, delimiter: str) -> None:
    rows = chain(grid.style.preamble, [grid.titles.values()], grid.rows())
    with path.open("w", encoding=grid.style.encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(_inert, row) for row in rows)


def _inert(value: Any) -> str:
    text = written(value)
    return f"'{text}" if _FORMULA.match(text) else text
