"""Workbooks that are only read: .xls, .xlsb and .ods."""

from typing import Any
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

import zlavi
from zlavi_tables.content import unreadable
from zlavi_tables.sheets import refuse_huge, sheet_table


class OtherWorkbook(zlavi.Format):
    """Any kind that calamine knows by its content, whichever of them the name says."""

    def read(self, file: zlavi.InputFile) -> list[zlavi.Table]:
        """Every sheet of cells."""
        try:
            refuse_huge(file.path)
            with (
                file.path.open("rb") as binary,
                CalamineWorkbook.from_filelike(binary) as book,
            ):
                sheets = (one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet)
                return [_table(book, one.name, one.visible) for one in sheets]
        except (CalamineError, BadZipFile) as error:
            raise unreadable(file.path, "a workbook", error) from error


def _table(book: CalamineWorkbook, title: str, visibility: SheetVisibleEnum) -> zlavi.Table:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    values = (map(_as_shown, row) for row in rows)
    return sheet_table(title, values, hidden=visibility != SheetVisibleEnum.Visible)


def _as_shown(value: Any) -> Any:
    """These kinds store a whole number as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
