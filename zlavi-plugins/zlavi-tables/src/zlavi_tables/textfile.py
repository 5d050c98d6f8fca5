"""The lines of a file or of standard input: UTF-8, unless a byte-order mark says UTF-16."""

import codecs
import io
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Self

import webencodings

from zlavi import Format, InputError, InputFile, Table
from zlavi_tables import limits

STANDARD_STREAM = Path("-")
HEAD_ROWS = 30


@dataclass
class TextFile:
    """A stream of lines with their ends, and a look at the first of them."""

    file: InputFile
    head: list[str]
    lines: Iterator[str]
    encoding: str

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.file.name

    @classmethod
    def open(cls, file: InputFile) -> Self:
        """Start reading. The file closes when its lines run out or are dropped."""
        path, name = file.path, file.name
        lines = _lines(path, name)
        head = list(islice(lines, HEAD_ROWS))
        mark = codecs.BOM_UTF8.decode()
        encoding = "utf-8-sig" if head and head[0].startswith(mark) else "utf-8"
        head = [line.removeprefix(mark) for line in head]
        if len(head) < HEAD_ROWS and not "".join(head).strip():
            raise InputError(f"{name} is empty.")
        return cls(file, head, chain(head, lines), encoding)


class TextFormat(Format, ABC):
    """A format whose files are text."""

    def read(self, file: InputFile) -> list[Table]:
        """Decode the file, and parse it."""
        return [self.parse(TextFile.open(file))]

    @abstractmethod
    def parse(self, text: TextFile) -> Table:
        """The table that the lines hold."""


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
