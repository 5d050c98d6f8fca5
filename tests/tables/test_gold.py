"""Gold cells, and files of examples."""

import pytest

import zlavi
from zlavi import InputError

LABELS = ["cat", "dog"]


@pytest.fixture
def right(items):
    def of(cell, labels, **options):
        (item,) = items([{"text": "?", "label": cell}], labels, **options)
        return item.gold and item.gold.right

    return of


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("a, b", (0,)),
        ("a, b; c", (0, 1)),
        ("d,c", (2, 1)),
        ('["a, b", "d"]', (0, 2)),
        ("['a, b', 'd']", (0, 2)),
        (["c"], (1,)),
        ("[]", ()),
        ([], ()),
        ("", None),
        ("NaN", None),
    ],
)
def test_several_labels_or_none(right, cell, expected):
    assert right(cell, ["a, b", "c", "d"], multi_label=True) == expected


@pytest.mark.parametrize(
    ("cell", "labels"),
    [("1.0", "0 1"), (1.0, "0 1"), (1, "0.0 1.0"), ("TRUE", "false true"), ("NA", "EU NA")],
)
def test_values_as_pandas_and_excel_respell_them(right, cell, labels):
    assert right(cell, labels.split()) == (1,)


@pytest.mark.parametrize("cell", ["can't pay.", "Can\u2019t  pay", "\uff43an't_pay"])
def test_values_as_people_type_them(right, cell):
    assert right(cell, ["late", "can't pay"]) == (1,)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("spam", (0,)), ("Yes", (0,)), (1, (0,)), ("ham", ()), (False, ()), ("[]", ()), ("", None)],
)
def test_one_label_is_a_yes_or_no_question(right, cell, expected):
    assert right(cell, ["spam"]) == expected


@pytest.mark.parametrize("cell", ["owl", "A", "cat, dog", 1])
def test_a_value_that_is_no_option_is_no_gold(right, caplog, cell):
    assert right(cell, LABELS) is None
    assert f"none of the options in 1 of 1 rows: '{cell}' in row 1" in caplog.text


def test_a_typo_is_reported_before_the_work(saved, caplog):
    zlavi.read(saved("a.csv", "text,label\n" + "a cat,cat\n" * 5000 + "a dog,dgo\n"), LABELS)
    assert "1 of 5,001 rows: 'dgo' in line 5002" in caplog.text


@pytest.mark.parametrize("make", [list, iter])
def test_a_typo_costs_no_answer(toy_solver, make):
    rows = [{"text": "a cat", "label": "cat"}, {"text": "a dog", "label": "dgo"}]
    result = toy_solver().solve(make(rows), LABELS)
    assert [answer.answer for answer in result.answers] == LABELS
    assert (result.metrics["accuracy"], result.counts["unknown gold values"]) == (100, 1)


def test_a_named_gold_column_must_hold_some_gold(items):
    with pytest.raises(InputError, match="'high' in row 1. The labels are: 'cat', 'dog'"):
        items([{"text": "a cat", "Priority": "high"}], columns={"gold": "Priority"})


def test_gold_leaves_no_trace_in_the_row(items):
    assert items([{"text": "?", "label": "dog"}])[0].row == items(["?"])[0].row


@pytest.mark.parametrize("make", [list, iter])
def test_examples_give_the_labels(make):
    cells = ["dog", "", "2.0", "Dog ", 2, "cat"]
    examples = zlavi.read_examples(make([{"text": "?", "label": cell} for cell in cells]))
    assert examples.labels.names == ("dog", "2", "cat")
    assert [item.gold.right for item in examples.items] == [(0,), (1,), (0,), (1,), (2,)]


def test_examples_with_several_labels_or_none(saved, caplog):
    path = saved("a.csv", "text,labels\n'=x,cat|dog\ny,[]\nz,\n")
    examples = zlavi.read_examples(path, multi_label=True)
    found = [(item.row.text, item.gold.right) for item in examples.items]
    assert found == [("=x", (0, 1)), ("y", ())]
    assert caplog.messages == [
        f"{path}: header in line 1; text 'text'; gold 'labels'; no id; topics with 2 labels."
    ]


def test_examples_with_their_own_choices_give_no_labels():
    examples = zlavi.read_examples([{"question": "?", "choices": ["x", "y"], "answer": "y"}])
    assert (examples.labels.names, examples.items[0].gold.right) == ((), (1,))


def test_named_columns_count_in_whichever_file_has_them(saved):
    columns = {"text": "Said", "gold": "Team"}
    examples = zlavi.read_examples(saved("e.csv", "text,Team\nx,cat\ny,dog\n"), None, columns)
    (item,) = zlavi.read(saved("a.csv", "Said\nz\n"), None, columns, examples=examples).items
    assert (item.row.text, item.row.options) == ("z", ("cat", "dog"))


@pytest.mark.parametrize(
    ("examples", "message"), [("a.csv", "pathlib.Path"), (["a cat"], "no labelled row")]
)
@pytest.mark.parametrize("labels", [LABELS, None])
def test_unusable_examples(examples, labels, message):
    with pytest.raises(InputError, match=message):
        zlavi.read_examples(examples, labels)
