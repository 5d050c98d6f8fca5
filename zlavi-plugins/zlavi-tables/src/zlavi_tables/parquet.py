"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import chunked

import zlavi
from zlavi import InputError
from zlavi_tables.content import unreadable

_BATCH_ROWS = 4096


class Parquet(zlavi.Format):
    """A table with typed columns."""

    def read(self, file: zlavi.InputFile) -> list[zlavi.Table]:
        """Stream the rows, and remember each column's type."""
        with _reading(file.path) as opened:
            schema = opened.schema_arrow
        records = enumerate(_rows(file.path), start=1)
        return [zlavi.Table(records, grid=True, header=schema.names, style={"types": schema.types})]

    def write(self, path: Path, grid: zlavi.Grid) -> None:
        """Columns keep their types. One whose values share no type is written as text."""
        kept = grid.style.get("types", [])
        types = [*kept, *[pa.null()] * (len(grid.titles) - len(kept))]
        for columns in _batches(grid):
            for index in range(len(kept), len(types)):
                types[index] = _widened(types[index], columns[index])
        schema = pa.schema(list(zip(grid.titles, types, strict=True)))
        with pq.ParquetWriter(path, schema) as writer:
            for columns in _batches(grid):
                writer.write_batch(
                    pa.record_batch(list(map(_array, columns, schema)), schema=schema)
                )


def _rows(path: Path) -> Iterator[Sequence[Any]]:
    with _reading(path) as file:
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        # Without a buffer size, a whole row group is read at once, and that may be the file.
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise unreadable(path, "Parquet", error) from error


def _batches(grid: zlavi.Grid) -> Iterator[list[Sequence[Any]]]:
    for rows in chunked(grid.rows(), _BATCH_ROWS):
        yield list(zip(*rows, strict=True))


def _widened(kind: Any, values: Sequence[Any]) -> Any:
    try:
        found = pa.array(values).type
        both = [pa.schema([("", one)]) for one in (kind, found)]
        kind = pa.unify_schemas(both, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError, TypeError):
        return pa.string()
    # As structs, objects would gain each other's keys.
    return pa.string() if "struct<" in str(kind) else kind


def _array(values: Sequence[Any], column: Any) -> Any:
    if column.type == pa.string():
        values = [None if value is None else zlavi.as_text(value) for value in values]
    try:
        return pa.array(values, column.type)
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"The column {column.name!r} does not fit one type: {error}.") from error
