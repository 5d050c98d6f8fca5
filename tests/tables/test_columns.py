"""Which row is the header, which column holds what, and what the user is told."""

import pandas as pd
import pytest

import zlavi
from zlavi import InputError, Row

LABELS = ["cat", "dog"]


def test_one_line_says_what_was_taken(saved, items, caplog):
    content = "Export\nID;Title;Body;Label;Options\n7;Hi;the café cat;cat;gift\n8;Ho;a dog\n"
    path = saved("a.csv", content.encode("cp1252"))
    items(path)
    assert caplog.messages == [
        f"{path}: header in line 2; encoding cp1252, which gives 'café'; text 'Title' + 'Body'; "
        "id 'ID'; gold 'Label'; topics with 2 labels; short rows: 1; 'Options' is only passed "
        "through (--column choices=Options uses it)."
    ]


def test_a_frame_is_a_table_but_plain_texts_are_not(items, caplog):
    items(["a cat", {"text": "a dog"}])
    items(pd.DataFrame({"question": ["Which?"], "A": ["x"], "B": ["y"]}), None)
    assert caplog.messages == [
        "The data: text 'question'; choices 'A', 'B'; no id; no gold; multiple choice."
    ]


@pytest.mark.parametrize(
    "content",
    [
        "id,text,type,\n1,a cat,x,\n,,,\n3,a dog,Comment,urgent\n",
        "message,type\na cat,x\n\na dog,question\n",
        "Review,\nCustomer,Review\nAnn,a cat\nBo,a dog\n",
        "Exported,today\nid,comment,by\n1,a cat,Ann\n2,a dog,Bo\n",
        "My export\n\ntext\na cat\na dog\n",
    ],
)
def test_the_header_among_rows_that_look_like_one(saved, texts, content):
    assert texts(saved("a.csv", content)) == ["a cat", "a dog"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("Ticket,Type\na cat,bug\nCall me,\nHow,question\na dog,bug\n", "'Ticket', 'Type'"),
        ("Ticket,Type\na cat,bug\n\nHow,question\na dog,bug\n", "'Ticket', 'Type'"),
        ("Ticket\na cat\nquestion\na dog\n", "'Ticket'"),
        ("Export\nTicket,Type\na cat,bug\n", "'Ticket', 'Type'"),
        ("1,question,cat\n2,complaint,dog\n", "'1', 'question', 'cat'"),
        ("comment,I saw a cat\ncomplaint,I saw a dog\n", "'comment', 'I saw a cat'"),
        ("Question,Comment\nWhat did you see?,a cat\n", "'Question', 'Comment'"),
        ("id,Question,Said\n1,Q1,I saw a cat\n", "'Question', 'Said'"),
    ],
)
def test_doubt_stops_the_run_and_lists_the_columns(saved, items, content, columns):
    with pytest.raises(InputError, match=f"{columns}.*--column"):
        items(saved("a.csv", content))


def test_a_records_keys_are_never_data(texts):
    assert texts([{"1": "x", "message": "cat", "note": "call me back"}]) == ["cat"]


def test_the_user_can_place_the_header(saved, texts):
    path = saved("a.csv", "1,question,a cat\n2,text,a dog\n3,owl,a bee\n")
    assert texts(path, columns={"header": 0, "text": 3}) == ["a cat", "a dog", "a bee"]
    assert texts(path, columns={"header": "2"}) == ["owl"]


@pytest.mark.parametrize(
    ("columns", "joined"),
    [
        ({}, ["Hi\na cat", "a dog"]),
        ({"text": "Body"}, ["a cat", ""]),
        ({"text": "Note, Body,Subject"}, ["x\na cat\nHi", "a dog"]),
    ],
)
def test_columns_are_joined(saved, texts, columns, joined):
    table = saved("a.csv", "Subject,Body,Note\nHi,a cat,x\na dog,,\n")
    assert texts(table, columns=columns) == joined


def test_a_record_may_lack_its_subject_or_body(texts):
    rows = [{"title": "Hi", "body": "a cat"}, {"title": "a dog"}, {"body": "an owl"}]
    assert texts(rows) == ["Hi\na cat", "a dog", "an owl"]


@pytest.mark.parametrize("title", ["Options", "senses", "Definitions", "Property", "Word"])
def test_labels_win_over_a_column_with_a_special_name(items, caplog, title):
    (item,) = items([{"Message": "a cat", title: "gift wrap | express", "position": "clerk"}])
    assert item.row == Row("1", "a cat", ("cat", "dog"))
    assert item.cells[title] == "gift wrap | express"
    assert f"{title!r} is only passed through" in caplog.text


def test_a_special_column_counts_where_it_is_plainly_meant(items):
    row = {"text": "a bat", "word": "Bat", "property": "size", "options": "x | y"}
    assert items([row])[0].row.word == "Bat"
    assert items([row], task="property")[0].row.attribute == "size"
    assert items([row], columns={"choices": "options"})[0].row.options == ("x", "y")


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("a.csv", {"sheet": "May"}, "has no sheets"),
        ("a.jsonl", {"header": "1"}, "has no header row"),
        ("a.csv", {"header": "top"}, "takes a row's number"),
        ("a.csv", {"header": "9"}, "line 9: No row starts here"),
        ("a.csv", {"position": "n"}, "no effect without"),
        ("a.csv", {"text": "text,Body"}, "no column 'Body'"),
        ("a.jsonl", {"id": "Key"}, "no column 'Key'"),
        ("a.csv", {"gold": "n", "label": "text"}, "Two columns are named as the gold"),
    ],
)
def test_a_choice_with_no_effect_is_refused(saved, items, name, columns, message):
    content = {"a.csv": "n,text\n0,a cat\n", "a.jsonl": '{"text": "a cat"}'}[name]
    with pytest.raises(InputError, match=message):
        items(saved(name, content), columns=columns)


def test_a_data_set_has_no_columns(toy_solver):
    with pytest.raises(InputError, match="but no texts"):
        toy_solver().solve(task="plain", columns={"text": "Body"})


def test_a_late_malformed_row_is_found_before_any_item_is_given(saved):
    with pytest.raises(InputError, match="line 5002"):
        zlavi.read(saved("a.csv", "id,text\n" + "1,cat\n" * 5000 + "2,cat,dog\n"), LABELS)
