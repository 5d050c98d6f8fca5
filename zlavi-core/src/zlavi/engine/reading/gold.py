"""Which options a gold cell means."""

from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any

from zlavi.data.cells import is_blank, native
from zlavi.data.questions import Gold
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.values import collection_in, folded, number_in, text_of

_MISSING = {"nan", "na", "n/a", "#n/a", "<na>", "null"}
_YES = {"yes", "y", "true", "1", "1.0"}


class UnknownGoldError(LookupError):
    """A gold value, the first argument, that is none of the options."""


def gold_of(cell: Any, options: Options, *, multi_label: bool) -> Gold | None:
    """None where the truth is unknown, and no right option where it is that none applies."""
    if isinstance(cell, str) and (right := _find(cell, options)):
        return Gold(right)
    names = gold_names(cell, multi_label=multi_label)
    if names is None:
        return None
    is_yes_or_no = len(options.names) == 1 and not options.own
    found: list[int] = []
    for name in names:
        if right := _find(name, options):
            found += right
        elif not is_yes_or_no:
            raise UnknownGoldError(name)
        elif folded(name) in _YES:
            found.append(0)
    if found or multi_label or is_yes_or_no:
        return Gold(tuple(dict.fromkeys(found)))
    return None


def gold_names(cell: Any, *, multi_label: bool) -> list[str] | None:
    """The names in a gold cell, or None for a blank one. `multi_label` splits a text."""
    cell = native(cell)
    if isinstance(cell, list | tuple | set):
        parts: Iterable[Any] = cell
    elif is_blank(text := text_of(cell)) or folded(text) in _MISSING:
        return None
    elif isinstance(members := collection_in(text), list):
        parts = members
    elif multi_label:
        # Commas separate only where nothing else does, since a label may hold one.
        parts = text.split(next((one for one in "|;\n" if one in text), ","))
    else:
        parts = [text]
    return [name for name in map(text_of, parts) if name.strip()]


def _find(gold: str, options: Options) -> tuple[int, ...]:
    names = options.names
    if not options.own and gold in names:
        return (names.index(gold),)
    wanted = _meant(gold, options)
    return tuple(index for index, name in enumerate(names) if name == wanted)


def _meant(gold: str, options: Options) -> str | None:
    names, loose = options.names, folded(gold)
    if loose in options.letters:
        return names[options.letters.index(loose)]
    if gold in names:
        return gold
    alike = {name for name in names if folded(name) == loose}
    if not alike and loose.endswith("."):
        alike = {name for name in names if folded(name) == loose[:-1]}
    if not alike and (number := number_in(gold)) is not None:
        alike = {name for name in names if number_in(name) == number}
    if alike:
        return alike.pop() if len(alike) == 1 else None
    if options.own and not options.letters:
        return dict(zip(ascii_lowercase, names, strict=False)).get(loose)
    return None
