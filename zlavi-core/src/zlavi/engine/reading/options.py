"""The options of a row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

from zlavi.data.cells import is_blank, listed, native, shown
from zlavi.data.errors import InputError
from zlavi.engine.reading import limits
from zlavi.engine.reading.values import collection_in, text_of, tidy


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

    @property
    def described(self) -> dict[str, str]:
        """As labels can be given: each name with its description."""
        return dict(zip_longest(self.names, self.descriptions, fillvalue=""))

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


def _members(cell: Any) -> Sequence[Any] | Mapping[Any, Any]:
    cell = native(cell)
    if isinstance(cell, list | tuple | Mapping):
        return cell
    text = text_of(cell).strip()
    if (members := collection_in(text)) is not None:
        return members
    parts = text.split("|") if "|" in text else text.splitlines()
    if len(parts) == 1:
        raise InputError(
            f'{shown(text)} is no list of options. Write "red | green", or JSON: ["red", "green"].'
        )
    return [part.strip() for part in parts if part.strip()]
