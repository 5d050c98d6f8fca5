"""The order of review."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import zlavi
from report.handmade import answer, believed, run_of
from zlavi_report.page import order
from zlavi_report.page.order import review_order


def ids_in_order(answers):
    answers = run_of(answers).answers
    return [answers[number].id for number in review_order(answers)]


def test_unsure_rows_come_before_sure_ones_and_a_repeat_comes_last():
    answers = [
        believed("sure", None, "purrs", cat=0.95, dog=0.05),
        believed("unsure", None, "naps all day", cat=0.55, dog=0.45),
        believed("repeat", None, "Naps all day!", cat=0.55, dog=0.45),
        believed("less unsure", None, "eats", cat=0.7, dog=0.3),
    ]
    assert ids_in_order(answers) == ["unsure", "less unsure", "sure", "repeat"]


def test_a_row_like_many_others_comes_before_an_oddity():
    texts = ["zxqv", "card lost", "card lost today", "lost card abroad"]
    first, *_ = ids_in_order([believed(text, None, text, cat=0.6, dog=0.4) for text in texts])
    assert first == "card lost"


def test_every_label_comes_up_at_once_even_outside_the_sample(monkeypatch):
    monkeypatch.setattr(order, "SAMPLE_ROWS", 5)
    common = [believed(number, None, cat=0.5, dog=0.49, eel=0.01) for number in range(100)]
    rare = believed("dog", None, cat=0.01, dog=0.98, eel=0.01)
    never_chosen = believed("most like an eel", None, cat=0.8, dog=0.01, eel=0.19)
    assert {"dog", "most like an eel"} < set(ids_in_order([*common, rare, never_chosen])[:3])


@given(st.lists(st.text("ab 寿!", max_size=6), max_size=12), st.integers(1, 4), st.booleans())
def test_every_row_comes_once_whatever_the_gold(texts, width, multi_label):
    random = np.random.default_rng(0)
    answers = [
        answer(number, 0, {"sbert": random.normal(size=width).tolist()}, "wxyz"[:width], text=text)
        for number, text in enumerate(map(str.strip, texts))
    ]
    answers = run_of(answers, multi_label=multi_label).answers
    numbers = review_order(answers)
    assert sorted(numbers) == list(range(len(texts)))
    assert numbers == review_order([replace(one, gold=zlavi.Gold((width - 1,))) for one in answers])
