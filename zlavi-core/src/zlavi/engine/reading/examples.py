"""Labelled rows to learn from."""

from collections.abc import Mapping
from dataclasses import replace

from zlavi.components.base import Context
from zlavi.components.registry import Registry
from zlavi.data.cells import shown
from zlavi.data.errors import InputError
from zlavi.engine.formats import Formats
from zlavi.engine.reading import fields
from zlavi.engine.reading.columns import Columns
from zlavi.engine.reading.gold import gold_names
from zlavi.engine.reading.items import Pass
from zlavi.engine.reading.labels import Labels, read_labels
from zlavi.engine.reading.opening import Data, Input
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.reader import Reader
from zlavi.engine.reading.source import Source
from zlavi.engine.reading.values import folded, number_in


def read_examples(
    data: Data,
    labels: Labels | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    multi_label: bool = False,
    task: str | None = None,
    encoding: str | None = None,
    registry: Registry | None = None,
    context: Context | None = None,
) -> Source:
    """As `read`, but the items are a list of those that have a text and gold.

    Without labels or choices, the gold column gives the source's `labels`. `columns` and
    `encoding` may be meant for another file, so they count only where they fit.
    """
    if isinstance(data, str):
        raise InputError(
            f"The examples are the single string {shown(data)}. Give rows, or a pathlib.Path for "
            "a file of them."
        )
    chosen = fields.chosen_names(columns or {})
    chosen.pop("header", None)
    if chosen.get("gold") == "":
        del chosen["gold"]
    finder = Columns(chosen, has_labels=True, has_task=task is not None, optional=chosen.keys())
    formats = Formats(registry, context)
    opened = Input(data, finder.header, formats, chosen.get("sheet"), legacy_encoding=encoding)
    opened.hold()
    if labels is not None:
        shared = read_labels(labels, encoding=encoding, registry=registry, context=context)
    else:
        shared = _labels_in(opened, replace(finder, has_labels=False), multi_label=multi_label)
        finder.has_labels = bool(shared.names)
    source = Reader(opened, finder, shared, multi_label, task).source()
    source.items = [item for item in source.items if item.gold and not item.row.is_empty]
    if not source.items:
        raise _unlabelled(source.rows.name)
    return source


def _labels_in(opened: Input, finder: Columns, *, multi_label: bool) -> Options:
    """In the order of their first use. Spellings that would match one label count once."""
    reading = Pass(opened.rows(), finder, Options(), multi_label=multi_label)
    names: dict[str, str] = {}
    for cell in reading.gold_cells():
        for name in gold_names(cell, multi_label=multi_label) or ():
            spelling = name.strip()
            if number_in(spelling) is not None:
                spelling = spelling.removesuffix(".0")
            names.setdefault(folded(spelling), spelling)
    if not names and not (finder.first and finder.first.has_options):
        raise _unlabelled(reading.rows.name)
    return Options(tuple(names.values()))


def _unlabelled(name: str) -> InputError:
    return InputError(
        f"{name}: The examples have no labelled row. They need a label or answer column, or one "
        "named with --column gold=NAME."
    )
