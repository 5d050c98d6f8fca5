"""JSON and JSON Lines."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgspec

import zlavi
from zlavi import InputError, shown
from zlavi_tables import limits
from zlavi_tables.textfile import TextFile, TextFormat

_TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.NESTING} levels."
_ESCAPED_PAIR = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..", re.IGNORECASE)
_ESCAPED_HALF = re.compile(r"\\ud[89a-f]..", re.IGNORECASE)


class JsonLines(TextFormat, zlavi.StreamingFormat):
    """An object or a text on each line."""

    def parse(self, text: TextFile) -> zlavi.Table:
        """Stream the lines."""
        return zlavi.Table(_line_records(text), unit="line")

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[zlavi.Cells], None]]:
        """Write a line for each row."""

        def write(row: zlavi.Cells) -> None:
            file.write(zlavi.as_json(row) + b"\n")

        yield write


class Json(TextFormat, zlavi.StreamingFormat):
    """An array of objects or texts, or a single one."""

    def parse(self, text: TextFile) -> zlavi.Table:
        """Load the whole file."""
        value = _decode("".join(text.lines), text.name, 1)
        if not isinstance(value, list | dict | str):
            raise InputError(f"{text.name} should hold texts or rows, not {shown(value)}.")
        records = value if isinstance(value, list) else [value]
        return zlavi.Table(list(enumerate(records, start=1)))

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[zlavi.Cells], None]]:
        """Write an array with a line for each row."""
        separator = b"\n"

        def write(row: zlavi.Cells) -> None:
            nonlocal separator
            file.write(separator + zlavi.as_json(row))
            separator = b",\n"

        file.write(b"[")
        yield write
        file.write(b"\n]\n")


def _line_records(text: TextFile) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.lines, start=1):
        start = line.lstrip()[:1]
        if start == "[":
            raise InputError(
                f"{text.name}, line {number}: This is a JSON array, not a row: name the file .json."
            )
        if start:
            yield number, _decode(line, text.name, number)


def _decode(text: str, name: str, line: int) -> Any:
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        raise InputError(f"{name}, line {line}: {_TOO_DEEP}") from None
    except msgspec.DecodeError as error:
        lines_before, cause = _diagnose(text, str(error))
        raise InputError(f"{name}, line {line + lines_before}: {cause}") from error
    if text.count("[") + text.count("{") > limits.NESTING and _deeper(value, limits.NESTING):
        raise InputError(f"{name}, line {line}: {_TOO_DEEP}")
    return value


def _diagnose(text: str, message: str) -> tuple[int, str]:
    """How many lines lie before the fault, and what it is."""
    unpaired = _ESCAPED_PAIR.sub("", text)
    if half := _ESCAPED_HALF.search(unpaired):
        cause = f"{half[0]} is a lone surrogate, which is no character: the text was cut short."
        return unpaired.count("\n", 0, half.start()), cause
    offset = re.search(r"\(byte (\d+)\)", message)
    before = text.rstrip().encode()[: int(offset[1]) if offset else None].count(b"\n")
    line = shown(text.split("\n", before + 1)[before].strip())
    cause = f"{line} is not valid JSON: {message.removeprefix('JSON is malformed: ')}."
    if before and "trailing characters" in message:
        cause += " If each line holds a row, name the file .jsonl."
    return before, cause


def _deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper(one, levels - 1) for one in inner)
