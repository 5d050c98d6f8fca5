"""Which column holds what."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from zlavi.data.cells import listed, shown
from zlavi.data.errors import InputError
from zlavi.engine.reading.values import folded

_USUAL = {
    "text": {"text", "question"},
    "id": {"id"},
    "choices": {"choices", "options", "senses"},
    "definitions": {"definitions"},
    "word": {"word", "target word"},
    "position": {"position"},
    "property": {"property"},
    "gold": {"label", "labels", "answer", "gold", "correct answer", "answer key", "sense"},
}
_OTHER_TEXTS = {
    "body", "comment", "content", "description", "message", "prompt", "review", "sentence",
    "thing", "tweet",
}  # fmt: skip
_ALIASES = {"question": "text", "label": "gold", "answer": "gold", "senses": "choices"}
_OPTION_COLUMN = re.compile(r"(?P<stem>choice|option|answer|sense|) ?(?P<mark>[a-z]|\d{1,4})")


@dataclass(frozen=True, slots=True)
class Layout:
    """The key of the cell of each field that a row has."""

    keys: Mapping[str, str]
    option_keys: tuple[str, ...] = ()
    """Columns that hold one option each."""
    letters: tuple[str, ...] = ()


class Columns:
    """Finds fields by the names that the user chose, or else by their usual names."""

    def __init__(self, chosen: Mapping[str, str], *, has_labels: bool) -> None:
        """A field whose chosen name is empty is not looked for."""
        self._chosen = {_ALIASES.get(name, name): str(title) for name, title in chosen.items()}
        self.sheet = self._chosen.pop("sheet", None)
        if unknown := self._chosen.keys() - _USUAL.keys():
            raise InputError(
                f"Unknown field {listed(unknown)}. Choose from: {', '.join(_USUAL)}, sheet."
            )
        self._has_labels = has_labels
        self._other_texts = set(_OTHER_TEXTS)
        self._first = True

    @property
    def text_names(self) -> set[str]:
        """The folded titles that the text's column may have."""
        chosen = self._chosen.get("text")
        return {folded(chosen)} if chosen else _USUAL["text"] | _OTHER_TEXTS

    def layout(self, titles: Mapping[str, str]) -> Layout:
        """Place the fields in a header, or in a row that brings its own names."""
        names = {key: folded(title) for key, title in titles.items()}
        if _USUAL["text"].isdisjoint(names.values()):
            usual = _USUAL | {"text": self._other_texts}
        else:
            usual = _USUAL
            # A column seen beside the text must not stand in for it in a later row.
            self._other_texts.difference_update(names.values())
        option_keys = self._chosen_options(names)
        wanted = (field for field in usual if not (option_keys and field == "choices"))
        found = {field: self._key(field, usual[field], names) for field in wanted}
        keys = {field: key for field, key in found.items() if key is not None}
        self._first = False
        if "text" not in keys:
            raise InputError(
                f"None of the columns is known to hold the text: {listed(titles)}. Name it with "
                "--column text=NAME, or delete any rows above the column names."
            )
        if not (option_keys or self._has_labels or "choices" in keys or "choices" in self._chosen):
            option_keys = _option_series(names)
        marks = tuple(_mark(names[key]) for key in option_keys)
        return Layout(keys, option_keys, marks if all(map(str.isalpha, marks)) else ())

    def _key(self, field: str, usual: set[str], names: Mapping[str, str]) -> str | None:
        if field in self._chosen:
            return _named(self._chosen[field], names, required=self._first)
        taken = {folded(title) for title in self._chosen.values()}
        found = [key for key, name in names.items() if name in usual - taken]
        if len(found) > 1:
            raise InputError(
                f"Several columns could hold the {field}: {listed(found)}. Choose with "
                f"--column {field}=NAME."
            )
        return found[0] if found else None

    def _chosen_options(self, names: Mapping[str, str]) -> tuple[str, ...]:
        chosen = self._chosen.get("choices", "")
        if "," not in chosen or folded(chosen) in names.values():
            return ()
        keys = (_named(title, names, required=self._first) for title in chosen.split(","))
        return tuple(key for key in keys if key is not None)


def _named(title: str, names: Mapping[str, str], *, required: bool) -> str | None:
    if not title:
        return None
    found = [title] if title in names else [key for key in names if names[key] == folded(title)]
    if len(found) > 1 or (required and not found):
        raise InputError(f"There is no column {shown(title)}. The columns are: {listed(names)}.")
    return found[0] if found else None


def _mark(name: str) -> str:
    found = _OPTION_COLUMN.fullmatch(name)
    return found["mark"] if found else ""


def _option_series(names: Mapping[str, str]) -> tuple[str, ...]:
    """Columns such as A, B, C or choice1, choice2, in the order of their marks."""
    series: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for key, name in names.items():
        if found := _OPTION_COLUMN.fullmatch(name):
            mark = found["mark"]
            rank = int(mark) if mark.isdigit() else ascii_lowercase.index(mark) + 1
            series[found["stem"]].append((rank, key))
    runs = [sorted(run) for run in series.values() if len(run) > 1 and min(run)[0] <= 1]
    if not runs:
        return ()
    ranks, keys = zip(*runs[0], strict=True)
    if len(runs) > 1 or ranks != tuple(range(ranks[0], ranks[0] + len(ranks))):
        raise InputError(
            f"It is unclear which columns hold the options: {listed(k for r in runs for _, k in r)}"
            ". Choose with --column choices=NAME,NAME,..."
        )
    return keys
