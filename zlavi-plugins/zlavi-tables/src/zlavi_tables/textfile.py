"""The lines of a file or of standard input, unpacked and decoded."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import zlavi
from zlavi import InputError, InputFile
from zlavi_tables import content, limits

_HEAD_LINES = 60
_MARK = "\ufeff"
_PACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_FOREIGN_WORD = re.compile(r"\w{0,12}[^\x00-\x7f]\w{0,12}")


class TextFile:
    """A stream of lines with their ends, and a look at the first of them."""

    def __init__(self, file: InputFile) -> None:
        """Start reading. The file closes when its lines run out or are dropped."""
        self.file, self.name = file, file.name
        self.encoding = _known(file.encoding) if file.encoding else ""
        self.remarks: list[str] = []
        lines = self._lines()
        self.head = list(islice(lines, _HEAD_LINES))
        self.lines = chain(self.head, lines)
        is_short = len(self.head) < _HEAD_LINES
        self.previews_all = is_short or not file.is_stream
        if is_short and not "".join(self.head).strip():
            raise InputError(f"{self.name} is empty.")
        content.refuse_markup(self.name, "".join(self.head))

    def preview(self) -> Iterator[str]:
        """All lines, or as many as a stream shows, without using `lines` up."""
        return iter(self.head) if self.file.is_stream else self._lines()

    def _lines(self) -> Iterator[str]:
        with _opened(self.file) as binary:
            if not self.encoding:
                self._detect(binary)
            # Bad bytes are let through as surrogates, so that the error can name their line.
            text = io.TextIOWrapper(binary, self.encoding, "surrogateescape", newline="")
            lines = iter(partial(text.readline, limits.LINE_CHARACTERS + 1), "")
            for number, line in enumerate(lines, start=1):
                if not line.isascii() or len(line) > limits.LINE_CHARACTERS:
                    self._check(line, number)
                # Files that were joined have a mark at the start of each.
                yield line.removeprefix(_MARK)

    def _detect(self, binary: io.BufferedReader) -> None:
        again = io.BytesIO(binary.peek()) if self.file.is_stream else _opened(self.file)
        with again as copy:
            sample = _telling_lines(copy)
        named = self.file.legacy_encoding
        found = content.encoding_of(self.name, sample)
        is_legacy = not found.startswith("utf")
        self.encoding = _known(named) if named and is_legacy else found
        if is_legacy and (word := _FOREIGN_WORD.search(sample.decode(self.encoding, "replace"))):
            self.remarks = [f"encoding {self.encoding}, which gives {zlavi.shown(word[0])}"]

    def _check(self, line: str, number: int) -> None:
        place = f"{self.name}, line {number}"
        if len(line) > limits.LINE_CHARACTERS:
            raise InputError(
                f"{place}: The line is over the limit of {limits.LINE_CHARACTERS:,} characters. "
                "Put each row on a line of its own."
            )
        try:
            line.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"{place}: These bytes are not {self.encoding} text. Name the file's encoding "
                "with --encoding, or mend the line."
            ) from error


class TextFormat(zlavi.Format, ABC):
    """A format whose files are text."""

    def read(self, file: InputFile) -> list[zlavi.Table]:
        """Decode the file, and parse it."""
        text = TextFile(file)
        table = self.parse(text)
        remarks = text.remarks
        if not remarks and not text.encoding.startswith("utf-8"):
            remarks = [f"encoding {text.encoding}"]
        # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
        style = {"encoding": "utf-8" if text.encoding == "utf-8" else "utf-8-sig", **table.style}
        return [replace(table, remarks=[*remarks, *table.remarks], style=style)]

    @abstractmethod
    def parse(self, text: TextFile) -> zlavi.Table:
        """The table that the lines hold."""


@contextmanager
def _opened(file: InputFile) -> Iterator[io.BufferedReader]:
    piped = file.path == Path("-")
    source = sys.stdin.fileno() if piped else file.path
    try:
        with open(source, "rb", content.SAMPLE_BYTES, closefd=not piped) as binary:
            assert isinstance(binary, io.BufferedReader)
            start = binary.peek()
            unpack = next((one for mark, one in _PACKERS.items() if start.startswith(mark)), None)
            yield io.BufferedReader(unpack(binary), content.SAMPLE_BYTES) if unpack else binary
    except UnicodeError as error:
        raise InputError(f"{file.name} is damaged, or in another encoding: {error}.") from error
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{file.name} is packed, and damaged or cut short: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {file.name}: {error.strerror or error}.") from error


def _telling_lines(binary: IO[bytes]) -> bytes:
    """The first line, and some that are not plain ASCII, as a file may be up to its last row."""
    lines = iter(partial(binary.readline, content.SAMPLE_BYTES), b"")
    sample = bytearray(next(lines, b""))
    for line in lines:
        if len(sample) >= content.SAMPLE_BYTES:
            break
        if not line.isascii() or b"\0" in line:
            sample += line
    return bytes(sample)


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)  # Unlike a look-up, this refuses codecs such as base64.
    except (LookupError, UnicodeError):
        raise InputError(
            f"Unknown encoding {zlavi.shown(encoding)}. Give a name such as cp1252 or utf-16."
        ) from None
    return codecs.lookup(encoding).name
