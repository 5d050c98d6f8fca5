"""What all workbooks share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from more_itertools import rstrip

import zlavi
from zlavi_tables import limits


def refuse_huge(path: Path) -> None:
    """A workbook is held in memory, and most kinds are packed."""
    size = path.stat().st_size
    if is_zipfile(path):
        with ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise zlavi.InputError(
            f"{path} unpacks to over the limit of {limits.WORKBOOK_BYTES:,} bytes: use CSV."
        )


def sheet_table(title: str, rows: Iterable[Iterable[Any]], *, hidden: bool) -> zlavi.Table:
    """Every row gets the length of the longest, so that a column needs no title."""
    trimmed = [list(rstrip(row, lambda value: value is None)) for row in rows]
    columns = max(map(len, trimmed), default=0)
    for row in trimmed:
        row += [None] * (columns - len(row))
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    style = {"sheet": title, "encoding": "utf-8-sig"}
    records = list(enumerate(trimmed, start=1))
    return zlavi.Table(records, grid=True, sheet=title, hidden=hidden, style=style)
