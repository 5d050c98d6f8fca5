"""The text that a cell holds."""

import datetime
import re
import unicodedata
from numbers import Number
from typing import Any

from zlavi.data.cells import native, shown
from zlavi.data.errors import InputError
from zlavi.engine.reading import limits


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
