"""JSON and JSON Lines."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from zlavi.data.errors import InputError
from zlavi.tables import limits
from zlavi.tables.table import Cells, Table, record
from zlavi.tables.textfile import TextFile
from zlavi.tables.values import shown

_TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.NESTING} levels."
_ESCAPED_PAIR = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..", re.IGNORECASE)
_ESCAPED_HALF = re.compile(r"\\ud[89a-f]..", re.IGNORECASE)


def read_json_lines(file: TextFile) -> Table:
    """An object or a text on each line."""

    def rows() -> Iterator[tuple[int, Cells]]:
        for number, line in enumerate(file.lines, start=1):
            start = line.lstrip()[:1]
            if start == "[":
                raise table.fault(number, "This is a JSON array, not a row: name the file .json.")
            if start:
                yield number, record(_decode(line, file.name, number))

    table = Table(file.name, "line", rows(), size=file.size)
    return table


def load_json(file: TextFile) -> Any:
    """The one value that a whole file holds."""
    return _decode("".join(file.lines), file.name, 1)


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
