"""A cell's value for a message or a file, whichever format it came from."""

import datetime
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

_MOST_LISTED = 20
_brief = reprlib.Repr()
_brief.maxstring = 80
shown = _brief.repr
"""A value for a message: shortened, and with control characters escaped."""


def listed(values: Iterable[object]) -> str:
    """Values for a message."""
    names = [shown(value) for value in values]
    rest = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def native(value: Any) -> Any:
    """Python's own form of a NumPy array or scalar."""
    return value.tolist() if hasattr(value, "tolist") else value


def _encodable(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


as_json = msgspec.json.Encoder(enc_hook=_encodable).encode
"""Any value as JSON. What JSON has no type for becomes text."""


def as_text(value: Any) -> str:
    """Any value as the text of an output cell."""
    if isinstance(value, str):
        return value
    value = native(value)
    if isinstance(value, list | tuple | Mapping):
        return as_json(value).decode()
    return "" if value is None else str(value)


def is_blank(value: object) -> bool:
    """Whether a cell looks empty."""
    return value is None or (isinstance(value, str) and not value.strip())


def width(row: Sequence[Any]) -> int:
    """The length of a row without its trailing blank cells."""
    length = len(row)
    while length and is_blank(row[length - 1]):
        length -= 1
    return length
