"""From a file or a Python object to a table."""

import os
import re
import sys
from collections.abc import Container, Iterable, Mapping, Sized
from pathlib import Path
from typing import Any

from zlavi.data.errors import InputError
from zlavi.tables.delimited import DELIMITERS, read_delimited
from zlavi.tables.jsonfiles import load_json, read_json_lines
from zlavi.tables.table import Table, keyed, record
from zlavi.tables.textfile import TextFile, read_lines
from zlavi.tables.values import folded, shown

Data = os.PathLike[str] | str | Iterable[Any]
"""A file, one text, or rows: texts, mappings, or a pandas Series or DataFrame."""

_TEXT_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".txt"}


def open_table(data: Data, names: Container[str], sheet: str | None = None) -> Table:
    """`names` are folded column names, one of which marks the header."""
    if isinstance(data, os.PathLike):
        return _file_table(Path(data), names, sheet)
    pandas = sys.modules.get("pandas")  # If it is not loaded, this is no DataFrame.
    if pandas and isinstance(data, pandas.DataFrame | pandas.Series):
        return _frame_table(data.to_frame("text") if data.ndim == 1 else data)
    return object_table("The data", data)


def object_table(name: str, data: object) -> Table:
    """Texts and mappings, or a single one."""
    rows = [data] if isinstance(data, str | bytes | Mapping) else data
    if not isinstance(rows, Iterable):
        raise InputError(f"{name} should hold texts or rows, not {shown(data)}.")
    size = len(rows) if isinstance(rows, Sized) else None
    return Table(name, "row", enumerate(map(record, rows), start=1), size=size)


def _frame_table(frame: Any) -> Table:
    titles = keyed(frame.columns)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    cells = (dict(zip(titles, row, strict=True)) for row in rows)
    return Table("The data", "row", enumerate(cells, start=1), titles, len(frame))


def _file_table(path: Path, names: Container[str], sheet: str | None) -> Table:
    suffix = path.suffix.lower()
    if suffix in {".xlsx", ".xlsm"}:
        from zlavi.tables.xlsx import read_xlsx

        return read_xlsx(path, names, sheet)
    if suffix == ".parquet":
        from zlavi.tables.parquet import read_parquet

        return read_parquet(path)
    file = TextFile.open(path)
    match suffix if suffix in _TEXT_SUFFIXES else _suffix_for(file, names):
        case ".csv":
            return read_delimited(file, names)
        case ".tsv":
            return read_delimited(file, names, "\t" + DELIMITERS)
        case ".json":
            return object_table(file.name, load_json(file))
        case ".jsonl":
            return read_json_lines(file)
    return read_lines(file)


def _suffix_for(file: TextFile, names: Container[str]) -> str:
    """The format of a stream whose name does not tell, by how it starts."""
    start = "".join(file.head).lstrip()
    if re.match(r'\[\s*["{]|\{\s*\n', start):
        return ".json"
    if re.match(r'\{\s*"', start):
        return ".jsonl"
    # Prose has a space after its commas: "Question, is this a header?"
    titles = re.split(f"[{DELIMITERS}](?! )", start.partition("\n")[0])
    return ".csv" if any(folded(title).strip('"') in names for title in titles) else ".txt"
