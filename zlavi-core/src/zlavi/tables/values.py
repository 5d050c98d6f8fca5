"""What one cell holds, whichever format it came from."""

import datetime
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

import msgspec

from zlavi.data.errors import InputError
from zlavi.tables import limits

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


to_json = msgspec.json.Encoder(enc_hook=_encodable).encode


def is_blank(value: object) -> bool:
    """Whether a cell looks empty."""
    return value is None or (isinstance(value, str) and not value.strip())


def text_of(value: Any) -> str:
    """The text of a cell that is to be read. A missing value is the empty text."""
    text = value if type(value) is str else _spelled(native(value))
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(
            f"A text of {len(text):,} characters is over the limit of {limits.TEXT_CHARACTERS:,}."
        )
    if not text.isascii() and (half := re.search("[\ud800-\udfff]", text)):
        raise InputError(
            f"{shown(text)} holds the lone surrogate {half[0]!r}, which is no character: the text "
            "was cut short or decoded wrongly."
        )
    return text


def _spelled(value: object) -> str:
    if not isinstance(value, str | Number | datetime.date | datetime.time | None):
        raise InputError(f"Expected a text, not the {type(value).__name__} {shown(value)}.")
    if value is None or value != value:  # NaN and NaT are how pandas says "missing".
        return ""
    # Spreadsheets and pandas turn whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def tidy(value: Any) -> str:
    """A cell's text as the models should see it."""
    return unicodedata.normalize("NFC", text_of(value).strip())


def folded(text: str) -> str:
    """A name without the differences of case, spacing and Unicode form that people overlook."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").split())


def written(value: Any) -> str:
    """Any value as the text of an output cell."""
    if isinstance(value, str):
        return value
    value = native(value)
    if isinstance(value, list | tuple | Mapping):
        return to_json(value).decode()
    return "" if value is None else str(value)
