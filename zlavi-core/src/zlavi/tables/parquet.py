"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import chunked

from zlavi.data.errors import InputError
from zlavi.tables.table import Cells, Grid, Style, Table, keyed
from zlavi.tables.values import written

_BATCH_ROWS = 4096


def read_parquet(path: Path) -> Table:
    """Stream the rows, and remember each column's type."""
    with _reading(path) as file:
        titles, size = keyed(file.schema_arrow.names), file.metadata.num_rows
        types = dict(zip(titles, file.schema_arrow.types, strict=True))

    def rows() -> Iterator[Cells]:
        with _reading(path) as file:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                yield from batch.rename_columns(list(titles)).to_pylist()

    return Table(str(path), "row", enumerate(rows(), start=1), titles, size, Style(types=types))


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        # Without a buffer size, a whole row group is read at once, and that may be the file.
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error


def write_parquet(path: Path, grid: Grid) -> None:
    """Columns keep their types. One whose values share no type is written as text."""
    types = dict.fromkeys(grid.titles, pa.null())
    for columns in _batches(grid):
        for key in types.keys() - grid.style.types.keys():
            types[key] = _widened(types[key], columns[key])
    schema = pa.schema([(key, grid.style.types.get(key, kind)) for key, kind in types.items()])
    with pq.ParquetWriter(path, schema) as writer:
        for columns in _batches(grid):
            arrays = [_array(columns[column.name], column) for column in schema]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _batches(grid: Grid) -> Iterator[dict[str, Sequence[Any]]]:
    for rows in chunked(grid.rows(), _BATCH_ROWS):
        yield dict(zip(grid.titles, zip(*rows, strict=True), strict=True))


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
        values = [None if value is None else written(value) for value in values]
    try:
        return pa.array(values, column.type)
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"The column {column.name!r} does not fit one type: {error}.") from error
