"""File formats, in and out: CSV, TSV, lines of text, JSON, workbooks and Parquet."""

import zlavi

ZLAVI_API = 1

_FORMATS = {
    "csv": ("delimited:Csv", "Cells between commas or semicolons"),
    "tsv": ("delimited:Tsv", "Cells between tabs"),
    "txt": ("detect:Txt", "One text on each line, or a table; read only"),
    "json": ("jsonfiles:Json", "An array of objects or texts"),
    "jsonl": ("jsonfiles:JsonLines", "An object or a text on each line"),
    "ndjson": ("jsonfiles:JsonLines", "The same as jsonl"),
    "xlsx": ("xlsx:Xlsx", "Excel workbooks"),
    "xlsm": ("xlsx:Workbook", "Excel workbooks with macros; read only"),
    "xls": ("calamine:OtherWorkbook", "Excel 97-2003 workbooks; read only"),
    "xlsb": ("calamine:OtherWorkbook", "Binary Excel workbooks; read only"),
    "ods": ("calamine:OtherWorkbook", "OpenDocument spreadsheets; read only"),
    "parquet": ("parquet:Parquet", "Tables with typed columns"),
    "detect": ("detect:Detect", "Standard input and other names, by how they start"),
}


@zlavi.hookimpl
def zlavi_formats() -> list[zlavi.Factory]:
    """Each format's library is imported only when it is used."""
    return [
        zlavi.Factory(name, f"{__name__}.{target}", summary)
        for name, (target, summary) in _FORMATS.items()
    ]
