"""Rows with their answers, in the format that the file's name asks for."""

import pickle
import sys
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from zlavi.data.answers import Answer
from zlavi.data.errors import InputError
from zlavi.data.questions import Item
from zlavi.storage.atomic import atomic_path
from zlavi.tables.table import Cells, Grid, Table
from zlavi.tables.textfile import STANDARD_STREAM
from zlavi.tables.values import folded, to_json, written

Write = Callable[[Item, Answer], None]

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_GRID_WRITERS = {
    ".csv": "zlavi.tables.delimited:write_csv",
    ".tsv": "zlavi.tables.delimited:write_tsv",
    ".xlsx": "zlavi.tables.xlsx:write_xlsx",
    ".parquet": "zlavi.tables.parquet:write_parquet",
}
_UNWRITABLE = (UnicodeError, RecursionError, TypeError, AttributeError, pickle.PicklingError)


@contextmanager
def writer(path: Path, table: Table, *, multi_label: bool) -> Iterator[Write]:
    """A file appears only once it is complete. Standard output gets JSON Lines as they come."""
    added = ("answer", "labels", "confidence") if multi_label else ("answer", "confidence")
    suffix = path.suffix.lower()
    if path == STANDARD_STREAM:
        with _json_writer(sys.stdout.buffer, added, array=False) as write:
            yield write
    elif suffix in _JSON_SUFFIXES:
        with (
            atomic_path(path) as draft,
            draft.open("wb") as file,
            _json_writer(file, added, array=suffix == ".json") as write,
        ):
            yield write
    elif suffix in _GRID_WRITERS:
        with atomic_path(path) as draft, tempfile.TemporaryFile(dir=draft.parent) as scratch:
            spool = _Spool(scratch, table, added)
            yield spool.add
            try:
                resolve_name(_GRID_WRITERS[suffix])(draft, spool.grid())
            except (InputError, UnicodeError) as error:
                raise InputError(f"Cannot write {path}: {error}") from error
    else:
        known = ", ".join([*_GRID_WRITERS, *_JSON_SUFFIXES])
        raise InputError(f"Cannot tell which format {path} should have. End its name in: {known}.")


@contextmanager
def _json_writer(file: IO[bytes], added: tuple[str, ...], *, array: bool) -> Iterator[Write]:
    before, after = (b"\n", b"") if array else (b"", b"\n")

    def write(item: Item, answer: Answer) -> None:
        nonlocal before
        try:
            file.write(before + to_json(_json_row(_cells(item), answer, added)) + after)
        except _UNWRITABLE as error:
            raise _unwritable(item, error) from error
        if array:
            before = b",\n"

    file.write(b"[" * array)
    yield write
    file.write(b"\n]\n" * array)
    file.flush()


def _json_row(cells: Cells, answer: Answer, added: tuple[str, ...]) -> dict[str, Any]:
    """The result keeps its keys, and a cell that clashes with one moves aside."""
    ours = {name: getattr(answer, name) for name in (*added, "probabilities")}
    if "id" in cells and written(cells["id"]) != answer.id:
        ours["id"] = answer.id
    row = {"id": answer.id, **cells, **ours}
    for name in ours:
        if name in cells:
            row[_free(name, "input_", row)] = cells[name]
    return row


class _Spool:
    """Holds rows on disk until the last has come, since any of them may bring a new column."""

    def __init__(self, file: IO[bytes], table: Table, added: tuple[str, ...]) -> None:
        self._file, self._table, self._added = file, table, added
        self._titles = dict(table.titles)
        self._count = 0

    def add(self, item: Item, answer: Answer) -> None:
        cells = _cells(item)
        if not cells.keys() <= self._titles.keys():
            self._titles |= {key: str(key) for key in cells if key not in self._titles}
        values = [cells.get(key) for key in self._titles]
        try:
            pickle.dump((values, [getattr(answer, name) for name in self._added]), self._file)
        except _UNWRITABLE as error:
            raise _unwritable(item, error) from error
        self._count += 1

    def grid(self) -> Grid:
        """The input's columns keep their names, and an added one that clashes gives way."""
        taken = {folded(title).replace(" ", "_") for title in self._titles.values()}
        ours = [_free(name, "zlavi_", taken) for name in self._added]
        return Grid(self._titles | {name: name for name in ours}, self._rows, self._table.style)

    def _rows(self) -> Iterator[list[Any]]:
        self._file.seek(0)
        for _ in range(self._count):
            values, ours = pickle.load(self._file)
            yield values + [None] * (len(self._titles) - len(values)) + ours


def _free(name: str, prefix: str, taken: Container[str]) -> str:
    while name in taken:
        name = prefix + name
    return name


def _cells(item: Item) -> Cells:
    """The input's cells or, for an item from no table, cells that can be read back."""
    if item.cells is not None:
        return item.cells
    row = item.row
    gold = [row.options[index] for index in item.gold.right] if item.gold else []
    optional = {
        "word": row.word,
        "property": row.attribute,
        "choices": row.own_options and row.options,
        "gold": gold[0] if len(gold) == 1 else gold,
    }
    return {"id": row.id, "text": row.text} | {key: one for key, one in optional.items() if one}


def _unwritable(item: Item, error: Exception) -> InputError:
    return InputError(f"Row {item.row.id} holds a value that cannot be written: {error}.")
