"""Finding rows, and keeping the view."""

import pytest

from report.handmade import believed, run_of, votes

PETS = run_of(
    [
        believed("a", "cat", "A black Tabby sleeps", cat=0.9, dog=0.1),
        believed("b", "dog", "The tabby is black (mostly)", cat=0.55, dog=0.45),
        believed("c", "cat", "A black cat barks", cat=0.2, dog=0.8),
        believed("d", "dog", "ΣΚΎΛΟΣ café", cat=0.45, dog=0.55),
    ]
)


def search(page, query):
    page.find("#search").clear()
    page.find("#search").send_keys(query)
    return page.ids


def test_counts_follow_the_other_filters_until_all_are_cleared(page):
    def counts():
        return page.each("#wrong + b, #unsure + b, #label option[data-name]")

    page.open(PETS)
    assert counts() == ["cat (2)", "dog (2)", "2", "2"]
    assert not page.find("#clear").is_enabled()
    page.click("#wrong")
    assert counts() == ["cat (1)", "dog (1)", "2", "1"]
    page.choose("#label", "cat")
    assert counts() == ["cat (1)", "dog (1)", "1", "1"]
    assert search(page, "barks") == []
    assert counts() == ["cat (0)", "dog (1)", "0", "0"]
    page.click("#clear")
    assert page.ids == ["a", "b", "c", "d"]
    assert page.each("#search, #label", "value") == ["", ""]
    assert not page.find("#wrong").is_selected()


def test_search_takes_words_in_any_order_and_marks_them(page):
    page.open(PETS)
    assert search(page, "tabby black") == ["a", "b"]
    assert page.each("mark") == ["black", "Tabby", "tabby", "black"]
    assert search(page, '"black tabby"') == ["a"]
    assert page.each("mark") == ["black Tabby"]
    assert search(page, "(most") == ["b"]
    assert search(page, "σκύλος cafe\N{COMBINING ACUTE ACCENT}") == ["d"]


def test_search_can_be_held_to_the_text(page):
    page.open(PETS)
    assert search(page, "cat") == ["a", "b", "c"]
    page.click("#text-only")
    assert page.ids == ["c"]
    assert page.each("mark") == ["cat"]


def test_a_match_deep_in_a_long_text_is_scrolled_to(page):
    page.open(run_of([believed("a", None, "line\n" * 200 + "needle", cat=0.9, dog=0.1)]))
    search(page, "needle")
    text, mark = page.find(".text").rect, page.find("mark").rect
    assert text["y"] < mark["y"] < text["y"] + text["height"]


def test_the_view_survives_leaving_and_a_reload(page):
    page.open(run_of(votes(sbert="+-" * 200)))
    page.click("#wrong")
    search(page, "1")
    page.click("#next")
    view = page.ids
    assert page.find("#range").text == "26\N{EN DASH}50 of 92"
    page.browser.get("about:blank")
    page.browser.back()
    assert page.ids == view
    page.browser.refresh()
    assert page.ids == view
    assert page.find("#wrong").is_selected()
    assert page.each("#search", "value") == ["1"]


def test_back_undoes_one_filter_or_a_whole_search(page):
    page.open(PETS)
    page.click("#wrong")
    assert search(page, "barks") == ["c"]
    page.browser.back()
    page.wait_for(lambda: page.ids == ["b", "c"])
    assert page.each("#search", "value") == [""]
    page.browser.back()
    page.wait_for(lambda: len(page.ids) == 4)
    assert not page.find("#wrong").is_selected()


@pytest.mark.parametrize("address", ["#page=99", "#page=x&order=constructor&%"])
def test_a_mistyped_address_shows_the_rows(page, address):
    page.open(PETS, address)
    assert page.ids == ["a", "b", "c", "d"]


def test_rows_can_be_ordered_by_confidence(page):
    page.open(PETS)
    page.choose("#order", "sure")
    assert page.ids[:2] == ["a", "c"]
    page.choose("#order", "unsure")
    assert page.ids[2:] == ["c", "a"]
