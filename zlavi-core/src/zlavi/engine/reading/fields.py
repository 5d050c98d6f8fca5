"""The fields of a row, their usual column names, and the names that the user chose."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from zlavi.data.cells import listed, shown
from zlavi.data.errors import InputError
from zlavi.engine.reading import limits

BODIES = {"text", "body", "comment", "content", "description", "message", "review"}
SUBJECTS = ("subject", "title")
"""The first of these that a table has is joined with its body."""
REPLIES = {"comments", "feedback", "response"}
"""Beside a `question`, as in a survey, these are as likely to be meant."""
USUAL = {
    "text": BODIES | {"question", "prompt", "sentence", "thing", "tweet"},
    "id": {"id"},
    "choices": {"choices", "options", "senses"},
    "definitions": {"definitions"},
    "word": {"word", "target word"},
    "position": {"position"},
    "property": {"property"},
    "gold": {"label", "labels", "answer", "gold", "correct answer", "answer key", "sense"},
}
TITLES = set(SUBJECTS).union(*USUAL.values())
"""Every usual name."""

_PLACES = ("sheet", "header")
_ALIASES = {"question": "text", "label": "gold", "answer": "gold", "senses": "choices"}


def chosen_names(columns: Mapping[str, object]) -> dict[str, str]:
    """What the user said, by each field's own name. An empty name ignores the field."""
    chosen: dict[str, str] = {}
    for given, title in columns.items():
        name = _ALIASES.get(given, given)
        if name not in USUAL and name not in _PLACES:
            known = ", ".join([*USUAL, *_PLACES])
            raise InputError(f"Unknown field {shown(name)}. Choose from: {known}.")
        if name in chosen:
            both = listed([chosen[name], title])
            raise InputError(f"Two columns are named as the {name}: {both}.")
        chosen[name] = "" if title is None else str(title)
    return chosen


def header_number(chosen: Mapping[str, str]) -> int | None:
    """Where the user said that the header is, with 0 for nowhere."""
    if "header" not in chosen:
        return None
    given = chosen["header"].strip() or "0"
    if not given.isdecimal() or int(given) > limits.HEADER_NUMBER:
        raise InputError(
            f"--column header= takes a row's number up to {limits.HEADER_NUMBER:,}, or 0 for no "
            f"header, not {shown(given)}."
        )
    return int(given)


@dataclass
class Layout:
    """The keys of the cells that hold a row's fields."""

    texts: tuple[str, ...] = ()
    """Their cells are joined."""
    keys: dict[str, str] = field(default_factory=dict)
    """By field, for those that have one column."""
    option_keys: tuple[str, ...] = ()
    """Columns that hold one option each."""
    letters: tuple[str, ...] = ()
    """The letters of those columns, if they have any."""
    passed_over: dict[str, str] = field(default_factory=dict)
    """By field, a column that has one of its usual names but is not taken for it."""

    @property
    def has_options(self) -> bool:
        """Whether rows bring their own."""
        return bool(self.option_keys) or "choices" in self.keys or "definitions" in self.keys
