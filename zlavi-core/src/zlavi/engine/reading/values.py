"""The text that a cell holds."""

import ast
import datetime
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from numbers import Number
from typing import Any

import msgspec

from zlavi.data.cells import native, shown
from zlavi.data.errors import InputError
from zlavi.engine.reading import limits

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+|,0)?")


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
    return unicodedata.normalize("NFC", text_of(value).strip()).replace("\xa0", " ")


def folded(text: str) -> str:
    """A name without the differences of case, spacing and Unicode form that people overlook."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(plain.replace("_", " ").replace("\u2019", "'").split())


def number_in(text: str) -> Decimal | None:
    """The number that a text spells, so that `1.0` can mean `1`."""
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text.strip()) else None


def collection_in(text: str) -> list[Any] | dict[Any, Any] | None:
    """The list or mapping that a text spells in JSON, or as pandas saves one."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    with suppress(msgspec.DecodeError, RecursionError):
        decoded: list[Any] | dict[Any, Any] = msgspec.json.decode(text)
        return decoded
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        value = ast.literal_eval(text)
        # NumPy's ['a' 'b'] is Python too, but means ['ab'].
        if isinstance(value, list | dict) and repr(value) == text:
            return value
    return None
