import csv
import datetime
import decimal
import json
import resource

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import zlavi
from zlavi import Answer, Gold, InputError, Item, Row
from zlavi.cli.main import main

LABELS = ["cat", "dog"]
READERS = {
    ".csv": lambda path: pd.read_csv(path, dtype=str),
    ".tsv": lambda path: pd.read_csv(path, dtype=str, sep="\t"),
    ".json": lambda path: pd.read_json(path, dtype=False),
    ".jsonl": lambda path: pd.read_json(path, dtype=False, lines=True),
    ".xlsx": lambda path: pd.read_excel(path, dtype=str, engine="openpyxl"),
    ".parquet": pd.read_parquet,
}
every_format = pytest.mark.parametrize("suffix", READERS)


@pytest.fixture
def solved(toy_solver, tmp_path):
    def solve(data, suffix, **settings):
        path = tmp_path / f"out{suffix}"
        toy_solver(**settings).solve(data, LABELS, output=path)
        return path

    return solve


def write_all(source, path):
    with source.writer(path) as write:
        for item in source.items:
            write(item, Answer(item.row, chosen=(1,), fused=[0.25, 0.75]))


@every_format
def test_rows_come_back_with_their_answers(solved, suffix):
    rows = [{"zip": "007", "text": " a cat "}, {"zip": "010", "text": " "}, {"text": "dog 犬🐕"}]
    rows[2]["late"] = "x"
    frame = READERS[suffix](solved(rows, suffix)).astype(object).fillna("")
    assert frame["zip"].tolist() == ["007", "010", ""]
    assert frame["text"][[0, 2]].tolist() == [" a cat ", "dog 犬🐕"]
    assert frame["late"].tolist() == ["", "", "x"]
    assert frame["answer"].tolist() == ["cat", "", "dog"]
    assert float(frame["confidence"][0]) > 0.5


@every_format
def test_a_data_set_is_written_with_its_options_and_gold(tmp_path, suffix):
    item = Item(Row("q1", "Which?", ("cat", "dog"), own_options=True), Gold((0,)))
    write_all(zlavi.Source.of([item]), path := tmp_path / f"out{suffix}")
    assert READERS[suffix](path)["answer"].tolist() == ["dog"]
    (again,) = zlavi.read(path, columns={"gold": "gold"}).items
    assert (again.row, again.gold) == (item.row, item.gold)


@every_format
def test_no_rows(solved, saved, suffix):
    assert READERS[suffix](solved(saved("a.csv", "id,text\n"), suffix)).empty


@every_format
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.text('",;\t\r\n _xA0'), min_size=1, max_size=4))
def test_any_text_survives(tmp_path, suffix, endings):
    texts = [f"a{ending}" for ending in endings]
    source = zlavi.read([{"id": "1", "text": text} for text in texts], LABELS)
    write_all(source, path := tmp_path / f"out{suffix}")
    assert [item.cells["text"] for item in zlavi.read(path, LABELS).items] == texts


def test_json_keeps_its_keys_and_moves_a_clashing_cell(solved):
    row = {"id": 7, "text": "a cat", "answer": "dog", "input_answer": 1, "deep": {"a": [2**70]}}
    written = json.loads(solved([row], ".jsonl").read_text())
    probabilities = written.pop("probabilities")
    ours = {"answer": "cat", "confidence": probabilities["cat"], "input_input_answer": "dog"}
    assert written == row | ours


def test_a_table_keeps_its_layout_and_renames_the_added_columns(solved, saved):
    given = "\ufeffExport\r\ntext;Answer;x;x;\r\na cat;dog;1,50;-2;\r\n"
    lines = solved(saved("a.csv", given), ".csv").read_text("utf-8").splitlines()
    assert lines[:2] == ["\ufeffExport", "text;Answer;x;x;;zlavi_answer;confidence"]
    assert lines[2].startswith("a cat;dog;1,50;-2;;cat;0.")


def test_multi_label_adds_labels(solved):
    path = solved(["cat and dog"], ".csv", multi_label=True)
    assert sorted(json.loads(pd.read_csv(path)["labels"][0])) == LABELS


def test_text_never_becomes_a_formula(solved):
    formulas = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1"]
    values = ["-1.5", "+3", "-", "#N/A"]
    rows = [{"text": text, "=x": "y"} for text in formulas + values]
    with solved(rows, ".csv").open(newline="") as file:
        header, *cells = csv.reader(file)
    assert header[1] == "'=x"
    assert [row[0] for row in cells] == [f"'{text}" for text in formulas] + values
    sheet = openpyxl.load_workbook(solved(rows, ".xlsx")).active
    assert [cell.value for cell in sheet["A"][1:]] == formulas + values
    assert {cell.data_type for cell in sheet["A"] + sheet["B"]} == {"s"}


def test_protection_is_counted_and_can_be_turned_off(toy_solver, tmp_path):
    rows, path = [{"text": "@cat", "phone": "+44 20", "n": "-5"}], tmp_path / "a.csv"
    counts = toy_solver().solve(rows, LABELS, output=path).counts
    assert [count for name, count in counts.items() if "csv.protect=false" in name] == [2]
    toy_solver(options={"csv": {"protect": "false"}}).solve(rows, LABELS, output=path)
    assert path.read_text().splitlines()[1].startswith("@cat,+44 20,-5,")


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_our_protection_is_read_back_as_the_text(solved, texts, suffix):
    given = ["=cat", "'=cat", "''@cat", "'tis a cat", "'-5", "- dog"]
    assert texts(solved(given, suffix)) == given


@every_format
@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("gold", [None, "label", "answer", "labels"])
def test_our_answers_are_no_gold_but_the_users_stays(tmp_path, items, suffix, multi_label, gold):
    row = {"text": "a cat", gold: "cat"} if gold else {"text": "a cat"}
    write_all(zlavi.read([row], LABELS, multi_label=multi_label), path := tmp_path / f"a{suffix}")
    (item,) = items(path, multi_label=multi_label)
    assert item.gold == (Gold((0,)) if gold else None)


def test_a_code_page_comes_back_as_unicode_that_excel_knows(solved, saved):
    path = solved(saved("a.csv", "sep=;\r\ntext\r\nthe café cat".encode("cp1252")), ".csv")
    assert path.read_bytes().startswith(
        "\ufeffsep=;\r\ntext;answer;confidence\r\nthe café".encode()
    )


@pytest.mark.integration
@pytest.mark.parametrize("option", ["--report", "--save"])
@pytest.mark.parametrize(("name", "cause"), [("-", "standard output"), ("gone/a", "Cannot write")])
def test_an_unwritable_file_is_refused_before_the_work(tmp_path, monkeypatch, option, name, cause):
    monkeypatch.chdir(tmp_path)
    arguments = "solve cat --label cat --label dog --scorer overlap --imaginer none --output -"
    done = CliRunner().invoke(main, [*arguments.split(), option, name])
    assert (done.exit_code, done.stdout, list(tmp_path.iterdir())) == (1, "", [])
    assert cause in done.stderr


def test_excel_gets_its_own_types_or_text(solved):
    day = datetime.datetime(2026, 3, 2)
    row = {
        "text": "cat",
        "day": day,
        "n": 3,
        "long": 10**18 + 1,
        "utc": day.replace(tzinfo=datetime.UTC),
    }
    _, cells = openpyxl.load_workbook(solved([row], ".xlsx")).active.values
    assert cells[1:5] == (day, 3, "1000000000000000001", "2026-03-02 00:00:00+00:00")


def test_a_text_too_long_for_excel_is_refused_before_the_work(tmp_path):
    source = zlavi.read(["cat", "cat " * 9000], LABELS)
    with pytest.raises(InputError, match=r"out.xlsx: Row 3 .* 32,767"):
        source.writer(tmp_path / "out.xlsx")


def test_a_long_text_in_a_stream_is_not_cut(solved):
    with pytest.raises(InputError, match=r"out.xlsx: Row 2 .* 32,767"):
        solved(iter(["cat " * 9000]), ".xlsx")


def test_a_long_text_outside_the_sample_is_no_obstacle(toy_solver, tmp_path):
    texts = ["cat"] * 99 + ["cat " * 9000]
    assert toy_solver().solve(texts, LABELS, limit=2, output=tmp_path / "a.xlsx").items == 2


def test_parquet_keeps_its_types(solved, tmp_path):
    table = pa.table(
        {
            "text": pa.array(["cat", "dog"]).dictionary_encode(),
            "small": pa.array([1, None], pa.int8()),
            "price": [decimal.Decimal("1.10"), None],
            "at": pa.array([1, 2], pa.timestamp("ns", "UTC")),
            "nested": [{"a": [1]}, None],
        }
    )
    pq.write_table(table, path := tmp_path / "in.parquet")
    assert pq.read_table(solved(path, ".parquet")).select(table.column_names).equals(table)
    assert json.loads(solved(path, ".json").read_text())[0]["price"] == "1.10"


def test_parquet_takes_a_mixed_column_as_text(solved):
    rows = [{"text": "cat", "x": 1, "n": None}] * 4096 + [{"text": "dog", "x": "one", "n": 2}]
    table = pq.read_table(solved(rows, ".parquet"), columns=["x", "n"])
    assert table.to_pylist()[-2:] == [{"x": "1", "n": None}, {"x": "one", "n": 2}]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_late_malformed_row_leaves_the_old_output(solved, saved, tmp_path, suffix):
    old = saved(f"out{suffix}", "old")
    with pytest.raises(InputError, match="line 2002"):
        solved(saved("a.csv", "id,text\n" + "1,cat\n" * 2000 + "2,cat,dog\n"), suffix)
    assert old.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


@every_format
def test_a_lone_surrogate_in_any_cell_is_refused(solved, suffix):
    with pytest.raises(InputError, match="surrogates not allowed"):
        solved([{"text": "cat", "note": "\ud83d"}], suffix)


@pytest.mark.parametrize("suffix", [".jsonl", ".xlsx"])
def test_a_full_disk(cli, saved, tmp_path, suffix):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    arguments = "solve --label cat --label dog --scorer overlap --imaginer none --no-cache"
    path, output = saved("a.txt", "cat\n" * 400), tmp_path / f"out{suffix}"
    done = cli(*arguments.split(), "--input", path, "--output", output, preexec_fn=fill)
    assert f"Cannot write {output}" in done.stderr
    assert "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_the_input_is_not_overwritten(solved, saved):
    with pytest.raises(InputError, match="would replace"):
        solved(saved("out.csv", "text\ncat\n"), ".csv")


def test_an_unknown_output_format(solved):
    with pytest.raises(InputError, match=r"\.csv, \.json, .*\.xlsx"):
        solved(["cat"], ".xls")


def test_empty_texts_are_counted_and_gold_is_scored(toy_solver):
    rows = [("cat", "cat"), ("cat", "dog"), ("dog", "dog"), (None, "cat")]
    result = toy_solver().solve(pd.DataFrame(rows, columns=["text", "label"]), LABELS)
    assert result.counts["empty texts"] == 1
    assert result.metrics["f1"] == pytest.approx(200 / 3)
    assert result.confusions == {"cat": {"cat": 1}, "dog": {"cat": 1, "dog": 1}}
