"""Random tables, saved by other libraries in each format and dialect, lose and gain no row."""

import csv
import random
from functools import partial

import pandas as pd
import pytest
import xlwt

import zlavi

TABLES = 8
KNOWN_TITLES = ["text", "Message", "comment", "question"]
OTHER_TITLES = ["Type", "Customer", "Notes", "Options", "Property"]
LOOK_ALIKES = ["text", "Question", "comment", "body", "id", "label", "Subject", "sep=;", ""]
PHRASES = [
    "the parcel is late",
    "late, again; why | how",
    '"Great" service',
    '"my bill is wrong',
    'a screen of 27"',
    "the café\u2019s bill is wrong",
    "- first point",
    "12",
]
AWKWARD = ["two\nlines", "a blank\n\ntext\nline", "猫 🐈"]


def delimited(frame, path, **dialect):
    frame.to_csv(path, index=False, **dialect)


def xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for row, cells in enumerate([frame.columns, *frame.to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


WRITERS = {
    "comma.csv": delimited,
    "index.csv": lambda frame, path: frame.to_csv(path),
    "quoted.csv": partial(delimited, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "semicolon.csv": partial(delimited, sep=";", encoding="utf-8-sig"),
    "pipe.csv": partial(delimited, sep="|"),
    "windows.csv": partial(delimited, encoding="cp1252", lineterminator="\r\n"),
    "packed.csv.gz": delimited,
    "quoted.tsv": partial(delimited, sep="\t"),
    "bare.tsv": partial(delimited, sep="\t", quoting=csv.QUOTE_NONE, quotechar=None),
    "unicode.txt": partial(delimited, sep="\t", encoding="utf-16", lineterminator="\r\n"),
    "no-ending": delimited,
    "a.json": lambda frame, path: frame.to_json(path, orient="records"),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "a.ods": lambda frame, path: frame.to_excel(path, index=False),
    "a.xls": xls,
}


def random_table(draw, title, phrases):
    """Each row has a phrase, so that none is wholly empty."""
    others = draw.sample(OTHER_TITLES, draw.randint(1, 3))
    rows = []
    for _ in range(draw.randint(1, 8)):
        row = {name: draw.choice(LOOK_ALIKES + phrases) for name in [title, *others]}
        rows.append(row | {draw.choice(list(row)): draw.choice(phrases)})
    return pd.DataFrame(rows, columns=draw.sample([title, *others], len(others) + 1))


def texts_or_refusal(path, columns=None):
    try:
        return [item.row.text for item in zlavi.read(path, ["cat", "dog"], columns).items]
    except zlavi.InputError as error:
        return error


@pytest.mark.parametrize("name", WRITERS)
def test_every_row_comes_back_or_the_table_is_refused(tmp_path, name):
    path, draw = tmp_path / name, random.Random(name)
    phrases = PHRASES if name in {"bare.tsv", "windows.csv"} else PHRASES + AWKWARD
    for _ in range(TABLES):
        title = draw.choice([*KNOWN_TITLES, "Ticket"])
        frame = random_table(draw, title, phrases)
        WRITERS[name](frame, path)
        expected = frame[title].tolist()
        assert texts_or_refusal(path, {"text": title}) == expected, frame.to_csv()
        found = texts_or_refusal(path)
        if title != "text" and isinstance(found, zlavi.InputError):
            assert repr(title) in str(found), frame.to_csv()
        else:
            assert found == expected, frame.to_csv()
