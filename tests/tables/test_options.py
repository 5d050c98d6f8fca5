import pandas as pd
import pytest

import zlavi
from zlavi import InputError, Row
from zlavi.engine.reading import limits

AWKWARD = ["a, b", "{0} {}", "re: std::vector", "in/out", "[bold]x[/bold]", "猫 🐈", "12"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffcat :: purrs: a lot \r\n\r\n dog \r\n"),
        ("a.txt", "cat\tpurrs: a lot\ndog"),
        ("a.csv", "Label;Description\ncat;purrs: a lot\ndog;\n"),
        ("a.txt", "cat\xa0::\xa0purrs: a lot\ndog ::"),
        ("a.txt", "label\tdescription\ncat\tpurrs: a lot\ndog".encode("utf-16")),
        ("a.csv", "cat,purrs: a lot\ndog\n"),
        ("a.csv", "cat :: purrs: a lot\ndog\n"),
        ("a.csv", "My labels\n\nid,label,description\n1,cat,purrs: a lot\n2,dog,\n"),
        ("a.json", '{"cat": "purrs: a lot", "dog": null}'),
        ("a.json", '[{"name": "cat", "definition": "purrs: a lot"}, "dog"]'),
    ],
)
def test_label_files(saved, items, name, content):
    (item,) = items("text", saved(name, content))
    assert item.row == Row("1", "text", ("cat", "dog"), ("purrs: a lot", ""))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "class\tlessons at school\nname"),
        ("no-ending", "class\nname"),
        ("a.json", '{"class": "lessons at school", "name": ""}'),
    ],
)
def test_labels_that_look_like_titles(saved, name, content):
    assert zlavi.read_labels(saved(name, content)).names == ("class", "name")


@pytest.mark.parametrize("content", ["cat,dog\n", "1,cat,purrs\n2,dog,barks\n"])
def test_an_unclear_table_of_labels(saved, content):
    with pytest.raises(InputError, match="unclear which cells are labels"):
        zlavi.read_labels(saved("a.csv", content))


def test_one_label_is_enough_but_a_comma_in_it_gets_a_hint(items, caplog):
    assert items("text", ["cat,dog"])[0].row.options == ("cat,dog",)
    assert "'cat,dog' is taken as one label" in caplog.text


@pytest.mark.parametrize("labels", [["cat :: purrs", "dog"], {"cat": "purrs", "dog": ""}])
def test_descriptions_from_python(items, labels):
    assert items("text", labels)[0].row.descriptions == ("purrs", "")


def test_awkward_labels_stay_whole(saved, toy_solver):
    rows = [{"text": label, "label": label} for label in AWKWARD]
    for labels in AWKWARD, saved("a.txt", "\n".join(AWKWARD)):
        result = toy_solver().solve(rows, labels)
        assert [answer.answer for answer in result.answers] == AWKWARD
        assert result.metrics["accuracy"] == 100


def test_many_labels_and_a_long_text(toy_solver):
    labels = [f"topic{number}" for number in range(1000)]
    (answer,) = toy_solver().solve("filler " * 12_000 + "topic499", labels).answers
    assert answer.answer == "topic499"


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("cat,dog", "single string"),
        ([], "There is no label"),
        (["cat", "dog", "cat "], "row 3: The label 'cat' is given twice"),
        (["```", "cat"], "row 1: This is a Markdown fence"),
        (["cat", " "], "row 2: The label is empty"),
        ([{"label": 0, "name": "cat"}], "needs one column"),
        (range(limits.OPTIONS + 1), "limit of 10,000"),
        (None, "nothing to choose from"),
    ],
)
def test_unusable_labels(items, labels, message):
    with pytest.raises(InputError, match=message):
        items([{"text": "a cat", "label": "cat"}], labels)


@pytest.mark.parametrize(
    "cells",
    [
        {"choices": ["red", "green"], "answer": "green"},
        {"choices": ["red", "green"], "answer": "B"},
        {"options": '["red", "green"]', "answer": " GREEN"},
        {"choices": "red | green", "gold": "green"},
        {"choices": "['red', 'green']", "gold": "green", "subject": "botany", "comment": "easy"},
        {"choices": "red\ngreen", "gold": "green"},
        {"B": "green", "A": "red", "C": None, "answerKey": "x", "answer": "b"},
        {"option_a": "red", "option_b": "", "option_c": "green", "Correct answer": "C"},
        {"choice1": "red", "choice2": "green", "label": "green"},
    ],
)
def test_choices_in_the_row(items, cells):
    (item,) = items([{"question": "Grass?", **cells}], None)
    assert item.row == Row("1", "Grass?", ("red", "green"), own_options=True)
    assert item.gold.right == (1,)


def test_choice_columns_by_name(items):
    (item,) = items([{"text": "?", "x": "red", "y": "green"}], None, {"choices": "y, x"})
    assert item.row.options == ("green", "red")


def test_lettered_columns_are_only_data_when_there_are_labels(items):
    assert items([{"text": "?", "A": 1, "B": 2}])[0].row.options == ("cat", "dog")


def test_a_letter_that_is_also_an_option(items):
    rows = [
        {"text": "Vitamin?", "A": "C", "B": "A", "C": "B", "answer": "A"},
        {"text": "Vitamin?", "choices": ["C", "A", "B"], "answer": "A"},
    ]
    assert [item.gold.right for item in items(rows, None)] == [(0,), (1,)]


def test_option_counts_may_differ_and_options_repeat(toy_solver):
    choices = [["cat"], ["dog", "cat"], ["cat", "owl", "cat", "bee"]]
    frame = pd.DataFrame({"question": "a cat", "choices": choices, "answer": "cat"})
    result = toy_solver().solve(frame)
    assert [len(answer.fused) for answer in result.answers] == [1, 2, 4]
    assert result.metrics["accuracy"] == 100


@pytest.mark.parametrize(
    "cells",
    [
        {"senses": {"animal": "it flies", "club": "it hits"}},
        {"senses": "animal | club", "definitions": ["it flies", "it hits"]},
    ],
)
def test_word_senses(items, cells):
    (item,) = items([{"sentence": "a bat", "word": "bat", "position": 1, **cells}], None)
    described = ("animal", "club"), ("it flies", "it hits")
    assert item.row == Row("1", "a bat", *described, own_options=True, word="bat", position=1)


def test_properties(items):
    (item,) = items([{"thing": "grass", "property": "color"}], ["red", "green"])
    assert item.row == Row("1", "grass", ("red", "green"), attribute="color")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"choices": ["x", "y"], "label": "x", "answer": "y"}, "Several columns .* the gold"),
        ({"choices": "['red' 'green']"}, "no list of options"),
        ({"choices": "red, green"}, "no list of options"),
        ({"choices": ["red", ""]}, "options is empty"),
        ({"senses": ["x", "y"], "definitions": ["z"]}, "2 options but 1 definitions"),
        ({"word": "bat", "position": 2, "senses": ["x", "y"]}, "from 0 to 1"),
    ],
)
def test_unusable_rows(items, cells, message):
    with pytest.raises(InputError, match=message):
        items([{"text": "a bat", **cells}], None)
