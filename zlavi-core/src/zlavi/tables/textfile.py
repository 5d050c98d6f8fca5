"""The lines of a file or of standard input: UTF-8, unless a byte-order mark says UTF-16."""

import codecs
import io
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Self

import webencodings

from zlavi.data.errors import InputError
from zlavi.tables import limits
from zlavi.tables.table import HEAD_ROWS, Table, without_gaps

STANDARD_STREAM = Path("-")


@dataclass
class TextFile:
    """A stream of lines with their ends, and a look at the first of them."""

    name: str
    head: list[str]
    lines: Iterator[str]
    size: int | None
    encoding: str

    @classmethod
    def open(cls, path: Path) -> Self:
        """Start reading. The file closes when its lines run out or are dropped."""
        name = "standard input" if path == STANDARD_STREAM else str(path)
        lines = _lines(path, name)
        head = list(islice(lines, HEAD_ROWS))
        mark = codecs.BOM_UTF8.decode()
        encoding = "utf-8-sig" if head and head[0].startswith(mark) else "utf-8"
        head = [line.removeprefix(mark) for line in head]
        if len(head) < HEAD_ROWS and not "".join(head).strip():
            raise InputError(f"{name} is empty.")
        return cls(name, head, chain(head, lines), _count_lines(path), encoding)


def read_lines(file: TextFile) -> Table:
    """One text on each line."""
    rows = without_gaps(enumerate(([line.rstrip("\r\n")] for line in file.lines), start=1), 1)
    cells = ((number, {"text": row[0]}) for number, row in rows)
    return Table(file.name, "line", cells, {"text": "text"}, file.size)


def _lines(path: Path, name: str) -> Iterator[str]:
    piped = path == STANDARD_STREAM
    try:
        with open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped) as binary:
            _, encoding = webencodings.decode(binary.peek()[:4], "utf-8")
            # Bad bytes are let through as surrogates, so that the error can name their line.
            file = io.TextIOWrapper(binary, encoding.name, "surrogateescape", newline="")
            lines = iter(partial(file.readline, limits.LINE_CHARACTERS + 1), "")
            for number, line in enumerate(lines, start=1):
                _check(line, name, number)
                yield line
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is damaged {error.encoding} text: {error.reason}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error


def _check(line: str, name: str, number: int) -> None:
    if len(line) > limits.LINE_CHARACTERS:
        raise InputError(
            f"{name}, line {number}: The line is over the limit of {limits.LINE_CHARACTERS:,} "
            "characters. Put each row on a line of its own."
        )
    try:
        line.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{name}, line {number}: This is not UTF-8 text. Save the file as UTF-8 (in Excel, "
            "“CSV UTF-8”) or as .xlsx."
        ) from error


def _count_lines(path: Path) -> int | None:
    if path == STANDARD_STREAM or not path.is_file():
        return None
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b"")) or None
