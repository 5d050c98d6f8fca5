"""The labels that all rows share."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from more_itertools import spy

from zlavi.components.base import Context
from zlavi.components.registry import Registry
from zlavi.data.cells import listed, shown, width
from zlavi.data.errors import InputError
from zlavi.data.tables import HEAD_ROWS, Cells
from zlavi.engine.formats import Formats
from zlavi.engine.reading import limits
from zlavi.engine.reading.header import Header
from zlavi.engine.reading.opening import Input
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.rows import NO_HEADER, Rows, object_rows, table_rows
from zlavi.engine.reading.statement import how_opened
from zlavi.engine.reading.values import folded, text_of, tidy

Labels = os.PathLike[str] | Iterable[str] | Mapping[str, str]
"""A file, labels, or a mapping of label to description."""

_NAMES = {"label", "labels", "name", "category", "class", "sense"}
_DESCRIPTIONS = {"description", "definition"}
_TITLES = _NAMES | _DESCRIPTIONS | {"id"}
_SEPARATOR = re.compile(r"\s::(?:\s|$)|\t")


def read_labels(
    labels: Labels,
    *,
    encoding: str | None = None,
    registry: Registry | None = None,
    context: Context | None = None,
) -> Options:
    """One label or more, all different. `encoding` is that of a file which is not Unicode."""
    if isinstance(labels, str | bytes):
        raise InputError(
            f"The labels are the single string {shown(labels)}. Give a list of labels, or a "
            "pathlib.Path for a file of them."
        )
    if not isinstance(labels, os.PathLike):
        entries = _entries(labels) if isinstance(labels, Mapping) else labels
        return _options(object_rows("The labels", entries), skip_blank=False)
    formats = Formats(registry, context)
    # A list of labels may well start with "category", so only both titles make it a table.
    header = Header([_NAMES, _DESCRIPTIONS], _TITLES)
    rows = _file_rows(Input(labels, header, formats, legacy_encoding=encoding))
    options = _options(rows, skip_blank=True)
    if choices := how_opened(rows):
        found = f"labels {listed(options.names)}"
        formats.context.progress.notice(f"{rows.name}: {'; '.join([*choices, found])}.")
    return options


def _file_rows(file: Input) -> Rows:
    table = file.table()
    head, records = spy(table.records, HEAD_ROWS)
    table, first = replace(table, records=records), [record for _, record in head]
    header = Header([_NAMES], _TITLES)
    if not table.grid and len(first) == 1 and _is_mapping_of_labels(first[0]):
        return object_rows(file.name, _entries(first[0]))
    if not table.grid or table.header is not None or header.find(first) is not None:
        return table_rows(file.name, table, header)
    rows = table_rows(file.name, table, header, NO_HEADER)
    filled = [row for row in first if width(row)]
    if width(filled[0]) > (1 if len(filled) == 1 else 2):
        raise InputError(
            f"{file.name}: It is unclear which cells are labels: {listed(filled[0])}. Put one on "
            "each line, or start with the header label,description."
        )
    rows.cells = ((number, _headless(cells)) for number, cells in rows.cells)
    return rows


def _is_mapping_of_labels(record: Any) -> bool:
    """Whether a file's only object maps labels to descriptions, rather than being one's row."""
    if not isinstance(record, Mapping):
        return False
    titles = set(map(folded, record))
    return not (titles <= _TITLES and len(titles & _NAMES) == 1)


def _entries(described: Mapping[Any, Any]) -> Iterator[Cells]:
    return ({"label": name, "description": about} for name, about in described.items())


def _headless(cells: Cells) -> Cells:
    name, *others = cells.values()
    if width(others) > 1:
        return cells  # To be refused in its place.
    return {"label": name, "description": others[0]} if width(others) else {"text": name}


def _options(rows: Rows, *, skip_blank: bool) -> Options:
    described: dict[str, str] = {}
    for number, cells in rows.cells:
        try:
            name, description = _label(cells)
        except InputError as error:
            raise rows.fault(number, error) from error
        if not name and not description and skip_blank:
            continue
        if not name:
            raise rows.fault(number, "The label is empty.")
        if name.startswith("```"):
            raise rows.fault(number, "This is a Markdown fence, not a label: delete the line.")
        if name in described:
            raise rows.fault(number, f"The label {shown(name)} is given twice.")
        if len(described) == limits.OPTIONS:
            raise rows.fault(number, f"There are more labels than the limit of {limits.OPTIONS:,}.")
        described[name] = description
    if not described:
        raise InputError(
            f"{rows.name}: There is no label. Repeat --label for each, or put one on each line of "
            "a file."
        )
    return Options(tuple(described), tuple(described.values()))


def _label(cells: Cells) -> tuple[str, str]:
    if cells.keys() == {"text"}:
        name, *about = _SEPARATOR.split(text_of(cells["text"]).lstrip(), maxsplit=1)
        return name.strip(), tidy("".join(about))
    titled = {folded(str(title)): value for title, value in cells.items()}
    names = [value for title, value in titled.items() if title in _NAMES]
    if len(names) != 1:
        raise InputError(
            f"A table of labels needs one column named {' or '.join(sorted(_NAMES))}, but has "
            f"{listed(cells)}."
        )
    description = next((value for title, value in titled.items() if title in _DESCRIPTIONS), None)
    return text_of(names[0]).strip(), tidy(description)
