"""The labels that all rows share."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from zlavi.data.errors import InputError
from zlavi.tables import limits
from zlavi.tables.jsonfiles import load_json
from zlavi.tables.options import Options
from zlavi.tables.reading import object_table, open_table
from zlavi.tables.table import Cells, Table
from zlavi.tables.textfile import TextFile, read_lines
from zlavi.tables.values import folded, listed, shown, text_of, tidy

Labels = os.PathLike[str] | Iterable[str] | Mapping[str, str]
"""A file, labels, or a mapping of label to description."""

_NAMES = ("label", "labels", "name", "category", "class", "sense")
_DESCRIPTIONS = ("description", "definition")
_SEPARATOR = re.compile(r" :: |\t")
_TABLES = {".csv", ".tsv", ".jsonl", ".xlsx", ".xlsm", ".parquet"}


def read_labels(labels: Labels) -> Options:
    """At least two labels, all different."""
    if isinstance(labels, str | bytes):
        raise InputError(
            f"The labels are the single string {shown(labels)}. Give a list of labels, or a "
            "pathlib.Path for a file of them."
        )
    table = _table(labels)
    described: dict[str, str] = {}
    for number, cells in table.rows:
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
    if len(described) < 2:
        raise InputError(
            f"{table.name}: At least two labels are needed. Found: {listed(described) or 'none'}. "
            "Repeat --label for each, or put one on each line of a file."
        )
    return Options(tuple(described), tuple(described.values()))


def _table(labels: Any) -> Table:
    name = "The labels"
    if isinstance(labels, os.PathLike):
        path = Path(labels)
        if path.suffix.lower() in _TABLES:
            return open_table(path, _NAMES)
        file = TextFile.open(path)
        if path.suffix.lower() != ".json":
            return read_lines(file)
        name, labels = file.name, load_json(file)
    return object_table(name, _entries(labels) if isinstance(labels, Mapping) else labels)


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
