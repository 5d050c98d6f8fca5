"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any, ClassVar

import zlavi
from zlavi import InputError
from zlavi_tables import limits
from zlavi_tables.textfile import TextFile, TextFormat

DELIMITERS = ",;\t|"
# Excel's way to state the delimiter, on a line above the header.
STATED_DELIMITER = re.compile(r'"?sep=([^"\r\n])"?\1*[\r\n]')
# What a spreadsheet would evaluate. A signed number or a lone dash is only a value. A text that
# already starts with apostrophes gets one more, so that reading can always take one away.
_FORMULA = re.compile(r"'*\s*(?![+-][\d.,]*(?:[eE][+-]?\d+)?%?\s*\Z)[=+@-]")
_NO_DELIMITER = "\x1f"
_PROBED_CHARACTERS = 100_000


@dataclass
class Delimited(TextFormat):
    """Reads cells between delimiters."""

    delimiter: str | None = None
    """By default, whichever brings out the header."""
    quoting: bool | None = None
    """Whether double quotes enclose cells. By default they do, unless tabs show otherwise."""
    protect: bool = True
    """Write a ' before text that a spreadsheet would evaluate, and read such text without it."""

    usual_delimiter: ClassVar[str] = ","

    def __post_init__(self) -> None:
        """Refuse a delimiter that the csv module would."""
        if self.delimiter is not None and not re.fullmatch(r'[^"\r\n]', self.delimiter):
            raise ValueError("The delimiter must be one character, and no quote or line break")

    def parse(self, text: TextFile) -> zlavi.Table:
        """Stream the rows."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.CSV_CELL_CHARACTERS))
        stated = STATED_DELIMITER.match(text.head[0])
        skipped = 1 if stated else 0
        head = text.head[skipped:]
        delimiter = self.delimiter or (stated[1] if stated else self._best_delimiter(text, head))
        rows = _from_header(text, head, delimiter)
        header = rows[0] if rows else []
        # Under a lone title, Excel leaves commas bare wherever its delimiter is the semicolon.
        is_lone = len(header) == 1 and text.file.find_header([header]) is not None
        is_whole = is_lone and delimiter == "," and not (self.delimiter or stated)
        quoting = self.quoting
        if quoting is None:
            quoting = delimiter != "\t" or not _has_bare_quotes(text)
        reader = csv.reader(
            islice(text.lines, skipped, None),
            delimiter=_NO_DELIMITER if is_whole else delimiter,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            skipinitialspace=any(title.startswith(" ") for title in header[1:]),
            strict=True,
        )
        return zlavi.Table(
            self._records(text.name, reader, skipped),
            grid=True,
            unit="line",
            remarks=[] if quoting else ["quotes are ordinary characters"],
            style={"delimiter": delimiter, "stated": bool(stated)},
        )

    def _best_delimiter(self, text: TextFile, head: list[str]) -> str:
        def merit(delimiter: str) -> tuple[bool, int, bool, int]:
            rows = _from_header(text, head, delimiter)
            lengths = [len(row) for row in rows] or [0]
            has_header = text.file.find_header(rows[:1]) is not None
            return has_header and lengths[0] > 1, min(lengths), has_header, lengths[0]

        return max(self.usual_delimiter + DELIMITERS, key=merit)

    def _records(self, name: str, reader: Any, skipped: int) -> Iterator[tuple[int, list[str]]]:
        start = skipped + 1
        try:
            for row in reader:
                yield start, list(map(_unprotected, row)) if self.protect else row
                start = skipped + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{name}, line {start}: A quoted cell does not end properly ({error}). Put the "
                'whole cell in quotes, and write each " inside it as "". If no cell is quoted, '
                f"use --set {self.name}.quoting=false."
            ) from error


class Csv(Delimited):
    """Cells between commas, or another delimiter."""

    def write(self, path: Path, grid: zlavi.Grid) -> None:
        """With quotes where they are needed."""
        delimiter = self.delimiter or self._output_delimiter(grid.style.get("delimiter", ","))
        rows = chain(grid.preamble, [grid.titles.values()], grid.rows())
        with path.open("w", encoding=grid.style.get("encoding", "utf-8"), newline="") as file:
            if grid.style.get("stated"):
                file.write(f"sep={delimiter}\r\n")
            csv.writer(file, delimiter=delimiter).writerows(map(self._cell, row) for row in rows)

    def _output_delimiter(self, of_input: str) -> str:
        return of_input.replace("\t", ",")

    def _cell(self, value: Any) -> str:
        text = zlavi.as_text(value)
        if not (self.protect and _FORMULA.match(text)):
            return text
        option = f"--set {self.name}.protect=false"
        self.context.counts[f"cells kept as text by a leading ' ({option} omits it)"] += 1
        return f"'{text}"


class Tsv(Csv):
    """Cells between tabs."""

    usual_delimiter = "\t"

    def _output_delimiter(self, of_input: str) -> str:
        return "\t"


def _unprotected(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _from_header(text: TextFile, head: Iterable[str], delimiter: str) -> list[list[str]]:
    """The first rows under one delimiter, from the header if there is one, without empty rows."""
    starts = (line[:_PROBED_CHARACTERS] for line in head)
    rows = list(csv.reader(starts, delimiter=delimiter))
    start = text.file.find_header(rows) or 0
    return [row for row in rows[start:] if "".join(row).strip()]


def _has_bare_quotes(text: TextFile) -> bool:
    """Whether quoting fails or swallows tabs, while each line is a whole row without it."""
    try:
        rows = csv.reader(text.preview(), delimiter="\t", strict=text.previews_all)
        if not any("\t" in cell for row in rows for cell in row):
            return False
    except csv.Error:
        pass
    head = [line.split("\t") for line in text.head if line.strip()]
    columns = len(head[text.file.find_header(head) or 0])
    lengths = (line.count("\t") + 1 for line in text.preview() if line.strip())
    return set(dropwhile(lambda length: length < columns, lengths)) == {columns}
