import bz2
import datetime
import gzip
import json
import lzma
import os
import subprocess
import sys
import threading
import zipfile
from collections.abc import Collection
from itertools import count, islice
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import zlavi
from zlavi import InputError
from zlavi.engine.reading import limits

TEXTS = ["a cat, asleep", "café dog"]
PLAIN = 'id,text\n1,"a cat, asleep"\n2,café dog\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", PLAIN),
        ("a.CSV", "\ufeff" + PLAIN.replace("\n", "\r\n")),
        ("a.csv", PLAIN.replace("\n", "\r")),
        ("a.csv", PLAIN.replace("é", "e\u0301")),
        ("a.csv", PLAIN.replace("\n2", "\n  \n,\n2") + ",\n\n"),
        ("a.csv", "Tickets\n" + PLAIN),
        ("a.csv", 'Description,export\nBy,me\n\nid,text,x\n1,"a cat, asleep",\n2,café dog,\n'),
        ("a.csv", "sep=;\nID;Body \n1;a cat, asleep\n2; café dog \n"),
        ("a.csv", 'id, text\n1, "a cat, asleep"\n2, café dog\n'),
        ("a.csv", 'id,text,\n1,"a cat, asleep"\n2,café dog,,\n'),
        ("a.csv", "sep=;\r\ntext\r\na cat, asleep\r\ncafé dog\r\n"),
        ("a.csv", 'id,text,note\n1,"a cat, asleep",x\n2,café dog\n'),
        ("a.csv", PLAIN.encode("cp1252")),
        ("a.csv.gz", gzip.compress(PLAIN.encode("cp1252"))),
        ("a.csv.bz2", bz2.compress(PLAIN.encode())),
        ("a.xz", lzma.compress(PLAIN.encode())),
        ("a.txt", 'Export\t\r\nid\ttext\r\n1\t"a cat, asleep"\r\n2\tcafé dog'.encode("utf-16")),
        ("a.txt", "a cat, asleep\r\ncafé dog\r\n".encode("utf-16-le")),
        ("a.jsonl", '{"text": "a cat, asleep", "x": NaN}\n{"text": "café dog", "x": -Infinity}'),
        ("a.csv", "text\na cat, asleep\ncafé\xa0dog"),
        ("a.tsv", "text\na cat, asleep\ncafé dog"),
        ("a.txt", "a cat, asleep\r\ncafé dog\n\n"),
        ("a.json", json.dumps(TEXTS)),
        ("a.json", json.dumps([{"question": text} for text in TEXTS], indent=1)),
        ("a.jsonl", '\ufeff{"text": "a cat, asleep"}\n\n"café dog"'),
        ("no-suffix", PLAIN),
        ("no-suffix", json.dumps(TEXTS)),
        ("no-suffix", '{"text": "a cat, asleep"}\n{"text": "café dog"}'),
    ],
)
def test_text_files(saved, texts, name, content):
    assert texts(saved(name, content)) == TEXTS


@pytest.mark.parametrize("first", ["Question, is it a cat?", "[urgent] cat", "{cat} or not"])
def test_prose_is_not_taken_for_a_table(saved, texts, first):
    assert texts(saved("stream", f"{first}\ndog\n")) == [first, "dog"]


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", "text\n")])
def test_an_empty_line_between_texts_is_an_empty_text(saved, texts, name, header):
    assert texts(saved(name, f"{header}cat\n\ndog\n\n")) == ["cat", "", "dog"]


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        np.array,
        pd.Series,
        lambda texts: pd.DataFrame({"n": [1, 2], "Message": texts}),
        lambda texts: iter([{"question": texts[0]}, {"sentence": texts[1]}]),
    ],
)
def test_python_objects(texts, make):
    assert texts(make(TEXTS)) == TEXTS


def test_a_string_is_one_text_even_if_it_names_a_file(saved, texts, caplog):
    name = str(saved("tickets.csv", PLAIN))
    assert texts(name) == texts([name]) == [name]
    assert caplog.text.count("use --input") == 2
    assert texts("x" * 9000 + "\0") == ["x" * 9000 + "\0"]


def test_missing_values_and_numbers(texts):
    assert texts([None, float("nan"), 12, 12.0, "007"]) == ["", "", "12", "12", "007"]
    assert texts(pd.Series(["cat", pd.NA], dtype="string")) == ["cat", ""]


def test_rows_are_read_only_as_needed():
    source = zlavi.read(map(str, count()), ["cat", "dog"])
    assert [item.row.text for item in islice(source.items, 2)] == ["0", "1"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_reads_like_utf_8(saved, items, encoding):
    assert items(saved("a.csv", f"\ufeff{PLAIN}".encode(encoding))) == items(saved("b.csv", PLAIN))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It\u2019s the café\u2019s bill, for £5"),
        ("cp1252", "crème brûlée"),
        ("cp1250", "Przesyłka nie dotarła, proszę o zwrot"),
        ("cp1251", "Где моя посылка?"),
        ("cp932", "荷物がまだ届きません"),
        ("gbk", "我的包裹还没有到"),
    ],
)
def test_a_code_page_is_found_however_late_it_shows(saved, texts, caplog, encoding, text):
    content = "text\n" + f"{'plain words ' * 99}\n" * 200 + f'"{text}"\n'
    assert texts(saved("a.csv", content.encode(encoding)))[-1] == text
    assert "encoding " in caplog.text


def test_a_named_encoding_overrides(saved, texts):
    path = saved("a.csv", "text\nGröße\n".encode("cp850"))
    labels = saved("labels.txt", "café\nthé")
    (item,) = zlavi.read(path, labels, encoding="cp850").items
    assert (item.row.text, item.row.options) == ("Größe", ("café", "thé"))
    with pytest.raises(InputError, match="Unknown encoding 'base64'"):
        texts(path, encoding="base64")


@pytest.mark.parametrize("text", ["\x1b[31mcat\x1b[0m", "a\x0ccat", "a cat\0", "the café\0"])
def test_control_characters_leave_a_text_utf_8(saved, texts, caplog, text):
    assert texts(saved("a.txt", text)) == [text]
    assert "encoding" not in caplog.messages[0].partition(": ")[2]


@pytest.mark.parametrize(
    "cells", [['"Great" cat', "dog"], ['"cat', "dog", 'a screen of 27"', "owl"], ['"cat', "dog"]]
)
def test_tabs_without_quoting(saved, texts, cells):
    content = "id\ttext\n" + "".join(f"7\t{cell}\n" for cell in cells)
    assert texts(saved("a.tsv", content)) == cells


def test_a_quoted_cell_may_hold_tabs_and_lines(saved, texts):
    assert texts(saved("a.tsv", 'id\ttext\n1\t"at:\n\tcat\nend"\n')) == ["at:\n\tcat\nend"]


def test_a_wrapped_generator_is_read_once(texts):
    class Bar(Collection):
        rows = iter(TEXTS)

        def __contains__(self, row):
            return False

        def __len__(self):
            return 2

        def __iter__(self):
            yield from self.rows

    assert texts(Bar()) == TEXTS


def test_a_pipe_is_read_once(tmp_path, texts):
    os.mkfifo(path := tmp_path / "a.csv")
    feeder = threading.Thread(target=path.write_bytes, args=[PLAIN.encode("cp1252")])
    feeder.start()
    assert texts(path) == TEXTS
    feeder.join()


def test_size(saved):
    assert zlavi.read(saved("a.csv", PLAIN), ["cat", "dog"]).size == 2
    assert zlavi.read(TEXTS, ["cat", "dog"]).size == 2
    assert zlavi.read(iter(TEXTS), ["cat", "dog"]).size is None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", PLAIN + "3,cat,dog\n", "line 4: Expected 2 cells, but found 3"),
        ("a.csv", 'id,text\n1,"two\nlines"\n2\n', "line 4: Expected 2 cells, but found 1"),
        ("a.csv", PLAIN + '3,"cat\n4,dog\n', "line 4: A quoted cell does not end"),
        ("a.csv", (PLAIN * 2).encode() + b"3,caf\xe9", "line 7: These bytes are not utf-8"),
        ("a.csv.gz", gzip.compress(PLAIN.encode())[:-12], "damaged or cut short"),
        ("a.csv", b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", r"is a \.pdf file, not text"),
        ("a.csv", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(99), "Office file from before 2007"),
        ("a.xls", "<html><body><table>", "is a web page"),
        ("a.csv", "<!DOCTYPE html>\n<title>Sign in</title>", "is a web page"),
        ("a.xls", '<?xml version="1.0"?><Workbook/>', "is an XML document"),
        ("a.xls", PLAIN, "it is plain text"),
        ("a.txt", "Ticket\tType\ncat\tbug\n", "may be a table .*'Ticket', 'Type'"),
        ("a.csv", PLAIN.encode("utf-16")[:-1], "a.csv is damaged"),
        ("a.csv", "Subject,Type\ncat,question\ndog,bug\n", "text: 'Subject', 'Type'"),
        ("a.csv", "body,message\ncat,dog\n", "Several columns .* 'body', 'message'"),
        ("a.csv", "text,text\ncat,dog\n", "Several columns"),
        ("a.jsonl", '{"text": "cat"}\n{"text": cat}', "line 2: .* is not valid JSON"),
        ("a.jsonl", '{"text": "", "body": ""}\n{"body": "dog"}', "line 2: None of the columns"),
        ("a.jsonl", '{"text": ["cat"]}', "line 1: Expected a text, not the list"),
        ("a.jsonl", '["cat"]', "name the file .json"),
        ("a.jsonl", r'{"text": "\ud83d\ude00 \ud83d"}', "line 1: .* lone surrogate"),
        ("a.jsonl", '{"text": "", "x": ' + "[" * 64 + "]" * 64 + "}", "limit of 64 levels"),
        pytest.param("a.json", "[" * 100_000, "limit of 64 levels", id="bottomless"),
        ("a.json", '[\n"cat",\n"dog"\n"ant"]', "line 4: .* is not valid JSON"),
        ("a.json", '{"text": "cat"}\n{"text": "dog"}', "name the file .jsonl"),
        ("a.json", "12", "should hold texts or rows"),
        ("a.xlsx", PLAIN, "as an Excel workbook"),
        ("a.parquet", PLAIN, "as Parquet"),
    ],
)
def test_faults_name_their_cause_and_place(saved, items, name, content, message):
    with pytest.raises(InputError, match=message):
        items(saved(name, content))


def test_a_missing_file(items, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.csv"):
        items(tmp_path / "gone.csv")


def test_a_lone_surrogate_from_python(items):
    with pytest.raises(InputError, match=r"row 2: .*lone surrogate"):
        items(["cat", "dog \udc80"])


def test_text_limits(saved, texts, monkeypatch):
    longest = "x" * limits.TEXT_CHARACTERS
    assert texts(saved("a.csv", f"text\n{longest}")) == [longest]
    with pytest.raises(InputError, match=r"line 2: .* limit of 1,000,000"):
        texts(saved("a.csv", f"text\n{longest}x"))
    monkeypatch.setattr("zlavi_tables.limits.LINE_CHARACTERS", 1000)
    with pytest.raises(InputError, match=r"line 1: The line is over the limit of 1,000"):
        texts(saved("a.jsonl", longest))


def test_columns_by_name(saved, items):
    path = saved("a.csv", "Key;Free Text;text;answer\nk1;a cat;x;Thanks for writing\n")
    (item,) = items(path, columns={"text": "free text", "id": "Key", "gold": ""})
    assert (item.row.id, item.row.text, item.gold) == ("k1", "a cat", None)
    with pytest.raises(InputError, match=r"no column 'Lable'.*'Key', 'Free Text'"):
        items(path, columns={"gold": "Lable"})
    with pytest.raises(InputError, match="Unknown field 'txt'"):
        items(path, columns={"txt": "Key"})


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_the_table_is_found_in_a_workbook(tmp_path, items):
    day = datetime.datetime(2026, 3, 2)
    table = [
        ["Export"],
        [],
        [None, "text", "on"],
        [None, "cat_x000D_\ndog", day, "note"],
        [None, 7],
    ]
    first, second = items(workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Tickets=table))
    assert list(first.cells.values()) == [None, "cat\r\ndog", day, "note"]
    assert second.row.text == "7"


def test_several_sheets_need_a_choice(tmp_path, texts):
    path = workbook(tmp_path / "a.xlsx", May=[["text"], ["cat"]], June=[["text"], ["dog"]])
    with pytest.raises(InputError, match="'May', 'June'"):
        texts(path)
    assert texts(path, columns={"sheet": "June"}) == ["dog"]


def test_formulas_and_wrong_dimensions(tmp_path, texts):
    made = workbook(tmp_path / "made.xlsx", One=[["text"], ["=1+1"], ["=2+2"]])
    with zipfile.ZipFile(made) as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b'"A1:A3"', b'"A1:A1"')
            new.writestr(name, part.replace(b"1+1</f>", b"1+1</f><v>2</v>"))
    assert texts(tmp_path / "a.xlsx") == ["2", "=2+2"]


def test_standard_input_to_standard_output(cli):
    arguments = "solve --input - --label cat --label dog --scorer overlap --imaginer none"
    done = cli(*arguments.split(), input="a cat\n\nthe dog\n")
    assert [json.loads(line)["answer"] for line in done.stdout.splitlines()] == ["cat", None, "dog"]


def test_heavy_libraries_are_imported_only_for_their_formats():
    check = (
        "import sys, zlavi; print({'openpyxl', 'pandas', 'pyarrow', 'sklearn'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_the_example_tickets(items):
    folder = Path(__file__).parents[2] / "examples"
    tickets = items(folder / "tickets.csv", folder / "labels.txt")
    assert [ticket.gold.right for ticket in tickets] == [(0,), (1,), (2,), (3,)] * 3


def test_the_tuning_sets(shared_data, items):
    paths = list((shared_data / "tuning").glob("*.jsonl"))
    assert paths
    for path in paths:
        labels = path.with_suffix(".labels.txt")
        rows = map(json.loads, path.read_bytes().splitlines())
        for item, row in zip(items(path, labels if labels.exists() else None), rows, strict=True):
            gold = row.get("label", row.get("answer", row.get("labels")))
            right = [item.row.options[index] for index in item.gold.right] if item.gold else []
            assert right == (gold if isinstance(gold, list) else [gold])
