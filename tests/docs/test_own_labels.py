"""The default solver, on real models, with labels and texts as users write them."""

import pytest

import zlavi

SHOP = ["payments", "shipping", "returns", "passwords"]


@pytest.fixture(scope="module")
def solver():
    return zlavi.Solver(cache=False)


def given(solver, labels, expected):
    return dict(zip(expected, solver.solve(list(expected), labels).answers, strict=True))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (
            ["close account", "keep account"],
            {"Please don't close my account": "keep account", "Close it today": "close account"},
        ),
        (
            [*SHOP, "other"],
            {"Who won the chess final?": "other", "My card was declined at checkout": "payments"},
        ),
        (
            ["negative", "neutral", "positive"],
            {"The door is on the left": "neutral", "😡💔": "negative", "A joy to use!": "positive"},
        ),
        (["refund", "replacement"], {"I do not want a refund, send a new one": "replacement"}),
        (["urgent", "not urgent"], {"The server is down, help now!": "urgent"}),
        (["refund"], {"I want my money back": "refund", "The sunset was red": None}),
        (SHOP, {"Mein Paket wurde noch nicht geliefert": "shipping", "我忘记了密码": "passwords"}),
        (["спорт", "еда", "политика"], {"Bake the pie for an hour": "еда"}),
        (SHOP, {"I cannot log in any more.\n\n> Your parcel has been shipped.": "passwords"}),
    ],
)
def test_right_answers(solver, labels, expected):
    assert {text: one.answer for text, one in given(solver, labels, expected).items()} == expected


def test_one_sentence_decides_a_long_letter(solver):
    chat = "We spent the summer by the lake, and the children learnt to row. " * 6
    letter = f"{chat}Sadly I have forgotten my password. {chat}"
    assert solver.solve(letter, SHOP).answers[0].answer == "passwords"


def test_only_a_long_text_in_doubt_gets_a_second_opinion(solver):
    chat = "We spent the summer by the lake, and the children learnt to row. " * 9
    vague, clear = "The box has not come yet.", "The goal came in extra time."
    labels = ["delivery", "shipping", "football"]
    answers = solver.solve([chat + vague, chat + clear, vague], labels).answers
    assert ["meanings" in answer.scores for answer in answers] == [True, False, False]


def test_junk_is_unsure_and_a_clear_text_is_not(solver):
    *junk, clear = solver.solve(["qwertz", "???", "NULL", "Reset my password"], SHOP).answers
    assert max(answer.confidence for answer in junk) < 0.5 < 0.8 < clear.confidence


def test_every_row_imagines_and_english_needs_no_other_model():
    solver = zlavi.Solver(cache=False)
    result = solver.solve(["A late goal", "Fry the onions"], ["sport", "food"], explain=True)
    assert all(answer.imagined for answer in result.answers)
    assert list(result.config.scorers) == ["encoders", "pictures", "vision-text"]
    assert "checkpoint" not in vars(solver._pipeline.scorers[0]._encoders[-1].encoder)


def test_several_labels_or_none():
    texts = ["My card was declined, and I forgot my password", "The sunset was red"]
    both, neither = zlavi.solve(texts, SHOP, multi_label=True).answers
    assert (set(both.labels), neither.labels) == ({"payments", "passwords"}, [])
    assert not neither.abstained


def test_a_rows_own_choices_do_as_well_as_shared_labels(solver):
    own = solver.solve([{"text": "The box never came", "choices": SHOP}]).answers[0]
    assert own.fused == solver.solve("The box never came", SHOP).answers[0].fused
