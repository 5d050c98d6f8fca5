"""Files whose names do not tell their format."""

import re
from typing import ClassVar

import zlavi
from zlavi_tables.delimited import DELIMITERS, STATED_DELIMITER, Delimited
from zlavi_tables.jsonfiles import Json, JsonLines
from zlavi_tables.textfile import TextFile

# Prose has a space or a digit after its commas: "Question, is 1,000 a lot?"
_BETWEEN_TITLES = re.compile(rf"\t|[{DELIMITERS}](?![\s\d])")


class Txt(Delimited):
    """One text on each line, or a table such as Excel's "Unicode Text"."""

    usual_delimiter = "\t"
    fewest_columns: ClassVar[int] = 2

    def parse(self, text: TextFile) -> zlavi.Table:
        """A table only if it has a header."""
        if self.delimiter or STATED_DELIMITER.match(text.head[0]) or self._has_header(text):
            return super().parse(text)
        rows = enumerate(([line.rstrip("\r\n")] for line in text.lines), start=1)
        return zlavi.Table(rows, grid=True, header=["text"], unit="line", doubt=_doubt(text.head))

    def _has_header(self, text: TextFile) -> bool:
        """Only tabs can mark one below the first line, since any later text may hold a comma."""
        first, *others = [line.strip(" \r\n").replace('"', "") for line in text.head]
        rows = [_BETWEEN_TITLES.split(first), *(line.split("\t") for line in others)]
        index = text.file.find_header(rows)
        return index is not None and len(rows[index]) >= (2 if index else self.fewest_columns)


class Detect(Txt):
    """Whichever format the file starts like."""

    usual_delimiter = ","
    fewest_columns = 1

    def parse(self, text: TextFile) -> zlavi.Table:
        """JSON, JSON Lines, a table or lines."""
        start = "".join(text.head).lstrip()
        if re.match(r'\[\s*["{]|\{\s*\n', start):
            return Json().parse(text)
        if re.match(r'\{\s*"', start):
            return JsonLines().parse(text)
        return super().parse(text)


def _doubt(head: list[str]) -> str:
    """Lines that keep the first one's delimiter may be a table whose titles are unknown."""
    first = head[0].strip()
    found = _BETWEEN_TITLES.search(first)
    if not found or len(head) < 2 or not any(found[0] in line for line in head[1:]):
        return ""
    return (
        f"These lines may be a table with the columns {zlavi.shown(first.split(found[0]))}. Name "
        "the text's with --column text=NAME, or take whole lines with --column text=text."
    )
