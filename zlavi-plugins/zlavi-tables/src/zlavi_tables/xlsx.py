"""Excel workbooks."""

import datetime
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from more_itertools import consume
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

import zlavi
from zlavi import InputError
from zlavi_tables.content import unreadable
from zlavi_tables.sheets import refuse_huge, sheet_table

# Excel's own limits.
_ROWS, _COLUMNS, _CELL_CHARACTERS, _DIGITS = 1_048_576, 16_384, 32_767, 15
# What XML cannot hold is spelled _xHHHH_, and so is the underscore of text that looks like that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Workbook(zlavi.Format):
    """Workbooks as Excel has saved them since 2007."""

    def read(self, file: zlavi.InputFile) -> list[zlavi.Table]:
        """Every sheet."""
        try:
            with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
                return _load(file.path)
        except InputError:
            raise
        except Exception as error:  # openpyxl passes on whatever a damaged part raises.
            raise unreadable(file.path, "an Excel workbook", error) from error


class Xlsx(Workbook):
    """The kind of workbook that is written too."""

    def check(self, grid: zlavi.Grid) -> None:
        """Refuse more than a sheet or a cell holds."""
        consume(_stored_rows(grid))

    def write(self, path: Path, grid: zlavi.Grid) -> None:
        """One sheet of plain values."""
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet(grid.style.get("sheet", "Answers"))
        try:
            with closing(sheet):
                for row in _stored_rows(grid):
                    sheet.append([_cell(sheet, value) for value in row])
            book.save(path)
        except (InputError, OSError, UnicodeError):
            raise
        except Exception as error:  # Where lxml is installed, a full disk is an error of its own.
            raise OSError(str(error)) from error


def _load(path: Path) -> list[zlavi.Table]:
    refuse_huge(path)
    with (
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as results,
        closing(openpyxl.load_workbook(path, read_only=True)) as entries,
    ):
        return [_table(sheet, entries[sheet.title]) for sheet in results.worksheets]


def _table(results: Any, entries: Any) -> zlavi.Table:
    rows = islice(_rows(results, entries), _ROWS)
    return sheet_table(results.title, rows, hidden=results.sheet_state != "visible")


def _rows(results: Any, entries: Any) -> Iterator[list[Any]]:
    for sheet in results, entries:
        sheet.reset_dimensions()  # Some programs state them wrongly, which would drop rows.
    for cells, typed in zip(results.rows, entries.values, strict=True):
        # A formula that was never calculated has no result, and is read as it was typed.
        values = (
            entry if cell.value is None and cell.data_type == "n" else cell.value
            for cell, entry in zip(cells, typed, strict=True)
        )
        yield [unescape(value) if isinstance(value, str) else value for value in values]


def _stored_rows(grid: zlavi.Grid) -> Iterator[list[Any]]:
    rows = chain(grid.preamble, [grid.titles.values()], grid.rows())
    for number, row in enumerate(rows, start=1):
        if number > _ROWS or len(row) > _COLUMNS:
            raise InputError(f"A sheet holds {_ROWS:,} rows of {_COLUMNS:,} cells: use .csv.")
        yield [_stored(value, number) for value in row]


def _stored(value: Any, row: int) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if _has_excel_type(value):
        return value
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", zlavi.as_text(value))
    if len(text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
        raise InputError(
            f"Row {row} has a text of over {_CELL_CHARACTERS:,} characters, which an Excel cell "
            "cannot hold: use .csv or .jsonl."
        )
    return text


def _cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, value)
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
