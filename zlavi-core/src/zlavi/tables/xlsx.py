"""Excel workbooks."""

import datetime
import math
import re
import warnings
from collections.abc import Container, Iterator
from contextlib import closing
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from zlavi.data.errors import InputError
from zlavi.tables import limits
from zlavi.tables.table import (
    HEAD_ROWS,
    Grid,
    Style,
    Table,
    find_header,
    header_index,
    keyed,
    width,
    without_gaps,
)
from zlavi.tables.values import listed, native, shown, written

# Excel's own limits.
_ROWS, _COLUMNS, _CELL_CHARACTERS, _DIGITS = 1_048_576, 16_384, 32_767, 15
# What XML cannot hold is spelled _xHHHH_, and so is the underscore of text that looks like that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_xlsx(path: Path, names: Container[str], sheet: str | None) -> Table:
    """The named sheet, or else the one whose header has one of the names."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            sheet, rows = _load(path, names, sheet)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part raises.
        raise InputError(f"Cannot read {path} as an Excel workbook: {error}.") from error
    name = f"{path}, sheet {shown(sheet)}"
    index = header_index(name, rows[:HEAD_ROWS], names)
    columns = max(map(len, rows[index:]))
    titles = keyed(rows[index] + [None] * (columns - len(rows[index])))
    body = list(without_gaps(enumerate(rows[index + 1 :], start=index + 2), columns))
    cells = ((number, dict(zip_longest(titles, row))) for number, row in body)
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    style = Style(rows[:index], encoding="utf-8-sig", sheet=sheet)
    return Table(name, "row", cells, titles, len(body), style)


def _load(path: Path, names: Container[str], sheet: str | None) -> tuple[str, list[list[Any]]]:
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise InputError(
                f"{path} unpacks to over the limit of {limits.WORKBOOK_BYTES:,} bytes: use CSV."
            )
    with (
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as results,
        closing(openpyxl.load_workbook(path, read_only=True)) as entries,
    ):

        def rows(title: str) -> Iterator[list[Any]]:
            return _rows(results[title], entries[title])

        if sheet is None:
            visible = [one.title for one in results.worksheets if one.sheet_state == "visible"]
            heads = {title: list(islice(rows(title), HEAD_ROWS)) for title in visible}
            found = [title for title in visible if find_header(heads[title], names) is not None]
            if len(found) > 1:
                raise InputError(
                    f"{path}: Several sheets could be meant: {listed(found)}. Choose with "
                    "--column sheet=NAME."
                )
            sheet = (found or visible)[0]
        elif sheet not in results.sheetnames:
            raise InputError(
                f"{path} has no sheet {shown(sheet)}. It has: {listed(results.sheetnames)}."
            )
        return sheet, list(islice(rows(sheet), _ROWS))


def _rows(results: Any, entries: Any) -> Iterator[list[Any]]:
    for sheet in results, entries:
        sheet.reset_dimensions()  # Some programs state them wrongly, which would drop rows.
    for cells, typed in zip(results.rows, entries.values, strict=True):
        # A formula that was never calculated has no result, and is read as it was typed.
        values = (
            entry if cell.value is None and cell.data_type == "n" else cell.value
            for cell, entry in zip(cells, typed, strict=True)
        )
        row = [unescape(value) if isinstance(value, str) else value for value in values]
        yield row[: width(row)]


def write_xlsx(path: Path, grid: Grid) -> None:
    """One sheet of plain values."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(grid.style.sheet)
    rows = chain(grid.style.preamble, [grid.titles.values()], grid.rows())
    try:
        with closing(sheet):
            for number, row in enumerate(rows, start=1):
                if number > _ROWS or len(row) > _COLUMNS:
                    raise InputError(
                        f"A sheet holds {_ROWS:,} rows of {_COLUMNS:,} cells: use .csv."
                    )
                sheet.append([_cell(sheet, native(value), number) for value in row])
        book.save(path)
    except (InputError, OSError, UnicodeError):
        raise
    except Exception as error:  # Where lxml is installed, a full disk is an error of its own.
        raise OSError(str(error)) from error


def _cell(sheet: Any, value: Any, row: int) -> Any:
    if _has_excel_type(value):
        return value
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", written(value))
    if len(text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
        raise InputError(
            f"Row {row} has a text of over {_CELL_CHARACTERS:,} characters, which an Excel cell "
            "cannot hold: use .csv or .jsonl."
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl takes any text that starts with "=" for a formula.
    return cell


def _has_excel_type(value: object) -> bool:
    """Whether Excel can hold a value as it is, rather than as text."""
    match value:
        case int(number):
            return len(str(abs(number))) <= _DIGITS
        case float():
            return math.isfinite(value)
        case datetime.datetime() | datetime.time():
            return value.tzinfo is None
    return isinstance(value, datetime.date | datetime.timedelta | None)
