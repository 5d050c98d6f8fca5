"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import zlavi
from zlavi import InputError
from zlavi_tables import limits
from zlavi_tables.textfile import TextFile, TextFormat

DELIMITERS = ",;\t|"
# What a spreadsheet would evaluate. A signed number or a lone dash is only a value.
_FORMULA = re.compile(r"\s*(?![+-][\d.,]*(?:[eE][+-]?\d+)?%?\s*\Z)[=+@-]")


class Csv(TextFormat):
    """Cells between commas, or another delimiter."""

    delimiters: ClassVar[str] = DELIMITERS

    def parse(self, text: TextFile) -> zlavi.Table:
        """Split at whichever delimiter brings out a header."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.CSV_CELL_CHARACTERS))
        headers = {one: _header(text, one) for one in self.delimiters}
        delimiter = max(headers, key=lambda one: (headers[one][0], len(headers[one][1])))
        padded = any(title.startswith(" ") for title in headers[delimiter][1][1:])
        style = {"delimiter": delimiter, "encoding": text.encoding}
        records = _split(text, delimiter, padded=padded)
        return zlavi.Table(records, grid=True, unit="line", style=style)

    def write(self, path: Path, grid: zlavi.Grid) -> None:
        """With the input's delimiter, unless that was a tab."""
        _write(path, grid, grid.style.get("delimiter", ",").replace("\t", ","))


class Tsv(Csv):
    """Cells between tabs."""

    delimiters = "\t" + DELIMITERS

    def write(self, path: Path, grid: zlavi.Grid) -> None:
        """Quoted in the same way as CSV."""
        _write(path, grid, "\t")


def _header(file: TextFile, delimiter: str) -> tuple[bool, Sequence[str]]:
    """Whether a delimiter brings out one of the names, and the header that it gives."""
    starts = (line[: limits.CSV_CELL_CHARACTERS] for line in file.head)
    head = [next(csv.reader([start], delimiter=delimiter), []) for start in starts]
    index = file.file.find_header(head)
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


def _write(path: Path, grid: zlavi.Grid, delimiter: str) -> None:
    rows = chain(grid.preamble, [grid.titles.values()], grid.rows())
    with path.open("w", encoding=grid.style.get("encoding", "utf-8"), newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(_inert, row) for row in rows)


def _inert(value: Any) -> str:
    text = zlavi.as_text(value)
    return f"'{text}" if _FORMULA.match(text) else text
