"""JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import zlavi
from zlavi import InputError, shown
from zlavi_tables import limits
from zlavi_tables.textfile import TextFile, TextFormat

_TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.NESTING} levels."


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
        value = json.loads(text)  # It reads NaN, which Python and pandas write.
    except RecursionError:
        raise InputError(f"{name}, line {line}: {_TOO_DEEP}") from None
    except json.JSONDecodeError as error:
        raise _malformed(error, name, line) from error
    except ValueError as error:  # Such as a number of thousands of digits.
        raise InputError(f"{name}, line {line}: {error}.") from error
    if text.count("[") + text.count("{") > limits.NESTING and _deeper(value, limits.NESTING):
        raise InputError(f"{name}, line {line}: {_TOO_DEEP}")
    return value


def _malformed(error: json.JSONDecodeError, name: str, first_line: int) -> InputError:
    before = error.doc.rstrip().count("\n", 0, error.pos)
    line = error.doc.split("\n", before + 1)[before].strip()
    message = f"{name}, line {first_line + before}: {shown(line)} is not valid JSON: {error.msg}."
    if before and error.msg == "Extra data":
        message += " If each line holds a row, name the file .jsonl."
    return InputError(message)


def _deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper(one, levels - 1) for one in inner)
