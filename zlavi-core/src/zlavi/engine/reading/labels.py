"""The labels that all rows share."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from more_itertools import spy

from zlavi.components.base import Context
from zlavi.components.registry import Registry
from zlavi.data.cells import listed, shown
from zlavi.data.errors import InputError
from zlavi.data.tables import Cells
from zlavi.engine.formats import Formats
from zlavi.engine.reading import limits
from zlavi.engine.reading.opening import Rows, object_rows, open_rows
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.values import folded, text_of, tidy

Labels = os.PathLike[str] | Iterable[str] | Mapping[str, str]
"""A file, labels, or a mapping of label to description."""

_NAMES = ("label", "labels", "name", "category", "class", "sense")
_DESCRIPTIONS = ("description", "definition")
_SEPARATOR = re.compile(r" :: |\t")


def read_labels(
    labels: Labels, *, registry: Registry | None = None, context: Context | None = None
) -> Options:
    """One label or more, all different."""
    if isinstance(labels, str | bytes):
        raise InputError(
            f"The labels are the single string {shown(labels)}. Give a list of labels, or a "
            "pathlib.Path for a file of them."
        )
    table = _table(labels, Formats(registry, context))
    described: dict[str, str] = {}
    for number, cells in table.cells:
        try:
            name, description = _label(cells)
        except InputError as error:
            raise table.fault(number, error) from error
        if not name and not description and isinstance(labels, os.PathLike):
            continue
        if not name:
            raise table.fault(number, "The label is empty.")
        if name in described:
            raise table.fault(number, f"The label {shown(name)} is given twice.")
        if len(described) == limits.OPTIONS:
            raise table.fault(
                number, f"There are more labels than the limit of {limits.OPTIONS:,}."
            )
        described[name] = description
    if not described:
        raise InputError(
            f"{table.name}: There is no label. Repeat --label for each, or put one on each line of "
            "a file."
        )
    return Options(tuple(described), tuple(described.values()))


def _table(labels: Labels, formats: Formats) -> Rows:
    if isinstance(labels, Mapping):
        return object_rows("The labels", _entries(labels))
    if not isinstance(labels, os.PathLike):
        return object_rows("The labels", labels)
    table = open_rows(Path(labels), _NAMES, formats)
    first, table.cells = spy(table.cells, 2)
    if len(first) == 1 and not table.titles:
        # A file that holds a single object is a mapping of label to description.
        _, cells = first[0]
        if cells.keys() != {"text"} and set(_NAMES).isdisjoint(map(folded, cells)):
            return object_rows(table.name, _entries(cells))
    return table


def _entries(described: Mapping[Any, Any]) -> Iterator[Cells]:
    return ({"label": name, "description": about} for name, about in described.items())


def _label(cells: Cells) -> tuple[str, str]:
    if cells.keys() == {"text"}:
        name, *about = _SEPARATOR.split(text_of(cells["text"]).lstrip(), maxsplit=1)
        return name.strip(), tidy("".join(about))
    titled = {folded(str(title)): value for title, value in cells.items()}
    found = [name for name in _NAMES if name in titled]
    if len(found) != 1:
        raise InputError(
            f"A table of labels needs one column named {' or '.join(_NAMES)}, but has "
            f"{listed(cells)}. For one label on each line, name the file .txt."
        )
    description = next((titled[name] for name in _DESCRIPTIONS if name in titled), None)
    return text_of(titled[found[0]]).strip(), tidy(description)
