"""The options of a row, and which of them a gold value means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, Self

import msgspec

from zlavi.data.cells import is_blank, listed, native, shown
from zlavi.data.errors import InputError
from zlavi.engine.reading import limits
from zlavi.engine.reading.values import folded, text_of, tidy


@dataclass(slots=True)
class Options:
    """Names, with descriptions if any has one."""

    names: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    own: bool = False
    """Whether they came with a row."""
    letters: Sequence[str] = ()
    """The letter of each option's column, if the columns were lettered."""

    def __post_init__(self) -> None:
        """Refuse what cannot be scored."""
        if len(self.names) > limits.OPTIONS:
            raise InputError(f"There are more options than the limit of {limits.OPTIONS:,}.")
        if not all(map(str.strip, self.names)):
            raise InputError(f"One of the options is empty: {listed(self.names)}.")
        if not any(self.descriptions):
            self.descriptions = ()
        elif len(self.descriptions) != len(self.names):
            raise InputError(
                f"There are {len(self.names)} options but {len(self.descriptions)} definitions."
            )

    @classmethod
    def in_cell(cls, cell: Any, definitions: Any = None) -> Self:
        """From a list, with its definitions in another, or a mapping of name to description."""
        names = _members(cell)
        about = names.values() if isinstance(names, Mapping) else _members(definitions)
        if isinstance(about, Mapping):
            about = [about.get(name) for name in names]
        return cls(tuple(map(text_of, names)), tuple(map(tidy, about)), own=True)

    @classmethod
    def in_columns(cls, cells: Iterable[Any], letters: Sequence[str]) -> Self:
        """From one cell each. A row with fewer options leaves some cells blank."""
        texts = enumerate(map(text_of, cells))
        filled = {index: text for index, text in texts if not is_blank(text)}
        kept = [letters[index] for index in filled] if letters else ()
        return cls(tuple(filled.values()), own=True, letters=kept)

    def right(self, gold: Any, *, several: bool) -> tuple[int, ...]:
        """The indices that a gold cell means. `several` lets one text list several options."""
        gold = native(gold)
        if isinstance(gold, list | tuple | set):
            parts: Iterable[Any] = gold
        elif is_blank(text := text_of(gold)):
            return ()
        elif found := self._find(text):
            return found
        else:
            parts = _several(text) if several else [text]
        right: list[int] = []
        for part in filter(str.strip, map(text_of, parts)):
            if not (found := self._find(part)):
                raise InputError(
                    f"The gold value {shown(part)} is none of the options: {listed(self.names)}. "
                    "Correct it, or ignore the column with --column gold=."
                )
            right += found
        return tuple(dict.fromkeys(right))

    def _find(self, gold: str) -> tuple[int, ...]:
        if not self.own and gold in self.names:
            return (self.names.index(gold),)
        loose = folded(gold)
        if loose in self.letters:
            return self._named(self.names[self.letters.index(loose)])
        if gold in self.names:
            return self._named(gold)
        if len(alike := {name for name in self.names if folded(name) == loose}) == 1:
            return self._named(alike.pop())
        if self.own and not (alike or self.letters):
            return self._named(dict(zip(ascii_lowercase, self.names, strict=False)).get(loose))
        return ()

    def _named(self, wanted: str | None) -> tuple[int, ...]:
        return tuple([index for index, name in enumerate(self.names) if name == wanted])


def _members(cell: Any) -> Sequence[Any] | Mapping[Any, Any]:
    cell = native(cell)
    if isinstance(cell, list | tuple | Mapping):
        return cell
    text = text_of(cell).strip()
    if (members := _json_in(text)) is not None:
        return members
    parts = text.split("|") if "|" in text else text.splitlines()
    if len(parts) == 1:
        raise InputError(
            f'{shown(text)} is no list of options. Write "red | green", or JSON: ["red", "green"].'
        )
    return [part.strip() for part in parts if part.strip()]


def _several(text: str) -> Iterable[Any]:
    """Commas separate only where nothing else does, since a label may hold one."""
    separator = next((one for one in "|;\n" if one in text), ",")
    members = _json_in(text)
    return members if isinstance(members, list) else text.split(separator)


def _json_in(text: str) -> Sequence[Any] | Mapping[str, Any] | None:
    try:
        value = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None
    return value if isinstance(value, list | dict) else None
