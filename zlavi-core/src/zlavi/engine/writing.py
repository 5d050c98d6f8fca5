"""Rows with their answers, for whichever format writes them."""

import pickle
import sys
import tempfile
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from zlavi.components.format import Format, StreamingFormat
from zlavi.data.answers import Answer
from zlavi.data.cells import as_text
from zlavi.data.errors import InputError
from zlavi.data.questions import Item
from zlavi.data.tables import STANDARD_STREAM, Cells, Grid
from zlavi.storage.atomic import atomic_path

Write = Callable[[Item, Answer], None]

_UNWRITABLE = (UnicodeError, RecursionError, TypeError, AttributeError, pickle.PicklingError)


@dataclass
class Output:
    """A file to write, and what it takes over from the input."""

    path: Path
    file_format: Format
    titles: Mapping[str, str]
    preamble: Sequence[Sequence[Any]]
    style: Mapping[str, Any]
    multi_label: bool

    @property
    def added(self) -> tuple[str, ...]:
        """The fields of an answer that are added to each row."""
        return ("answer", "labels", "confidence") if self.multi_label else ("answer", "confidence")

    def check(self, items: Iterable[Item]) -> None:
        """Let the format refuse these items before any is answered."""

        def rows() -> Iterator[list[Any]]:
            return ([*_cells(item).values(), *self.added] for item in items)

        with self._blamed():
            self.file_format.check(Grid(self.titles, rows, self.preamble, self.style))

    @contextmanager
    def writer(self) -> Iterator[Write]:
        """A file appears only once it is complete. Standard output gets rows as they come."""
        if isinstance(self.file_format, StreamingFormat):
            with _opened(self.path) as file, self.file_format.writer(file) as write:
                yield partial(self._write_record, write)
            return
        with atomic_path(self.path) as draft, tempfile.TemporaryFile(dir=draft.parent) as scratch:
            spool = _Spool(scratch, self)
            yield spool.add
            with self._blamed():
                self.file_format.write(draft, spool.grid())

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (InputError, UnicodeError) as error:
            raise InputError(f"Cannot write {self.path}: {error}") from error

    def _write_record(self, write: Callable[[Cells], None], item: Item, answer: Answer) -> None:
        try:
            write(_record(_cells(item), answer, self.added))
        except _UNWRITABLE as error:
            raise _unwritable(item, error) from error


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with atomic_path(path) as draft, draft.open("wb") as file:
            yield file


def _record(cells: Cells, answer: Answer, added: tuple[str, ...]) -> dict[str, Any]:
    """The result keeps its keys, and a cell that clashes with one moves aside."""
    ours = {name: getattr(answer, name) for name in (*added, "probabilities")}
    if "id" in cells and as_text(cells["id"]) != answer.id:
        ours["id"] = answer.id
    row = {"id": answer.id, **cells, **ours}
    for name in ours:
        if name in cells:
            row[_free(name, "input_", row)] = cells[name]
    return row


class _Spool:
    """Holds rows on disk until the last has come, since any of them may bring a new column."""

    def __init__(self, file: IO[bytes], output: Output) -> None:
        self._file, self._output, self._added = file, output, output.added
        self._titles = dict(output.titles)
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
        taken = {"_".join(title.casefold().split()) for title in self._titles.values()}
        ours = [_free(name, "zlavi_", taken) for name in self._added]
        titles = self._titles | {name: name for name in ours}
        return Grid(titles, self._rows, self._output.preamble, self._output.style)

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
    optional: dict[str, Any] = {
        "word": row.word,
        "property": row.attribute,
        "choices": row.own_options and row.options,
    }
    cells = {"id": row.id, "text": row.text} | {key: one for key, one in optional.items() if one}
    if item.gold:
        gold = [row.options[index] for index in item.gold.right]
        cells["gold"] = gold[0] if len(gold) == 1 else gold
    return cells


def _unwritable(item: Item, error: Exception) -> InputError:
    return InputError(f"Row {item.row.id} holds a value that cannot be written: {error}.")
