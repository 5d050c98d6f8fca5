"""What a row's card shows, on any screen and by keyboard."""

import numpy as np
import pytest
from selenium.webdriver import Keys

import headless
import zlavi
from report.handmade import answer, believed, picture, run_of

LABELS = [f"{word} acknowledgement" for word in ("international", "unrecognised", "beneficiary")]
CONFUSED = run_of(
    [
        answer(number, number % 3, {"sbert": np.eye(3)[number // 3 % 3].tolist()}, LABELS)
        for number in range(90)
    ]
)


def test_the_word_in_question_is_marked(page):
    texts = [
        ("Acrobats bat 🦇 a bat", {"position": 4}, "Acrobats bat 🦇 a "),
        ("Acrobats batter a Bat.", {}, "Acrobats batter a "),
        ("Acrobats like bats", {}, "Acrobats like "),
    ]
    answers = [
        believed(text, None, text, kind="sense", row={"word": "bat"} | more, animal=0.6, club=0.4)
        for text, more, _ in texts
    ]
    page.open(run_of(answers))
    assert page.each(".word") == ["bat", "Bat", "bats"]
    before = [html.partition("<")[0] for html in page.each(".text", "innerHTML")]
    assert before == [expected for *_, expected in texts]


def test_more_pictures_and_more_options_open(page):
    ids = [f"picture {number}" for number in range(20)]
    found = zlavi.Imagination("text", "web", ids, list(range(20, 0, -1)), [1] * 20)
    scores = np.log([40, 20, 12, 10, 9, 5, 3.9, 0.1]).tolist()
    row = answer(0, 0, {"sbert": scores}, "abcdefgh", imagined=[found])
    page.open(run_of([row], pictures={id_: picture("red", id_) for id_ in ids}))
    assert page.each(".more, .others summary") == ["4 more options", "+14"]
    page.click(".more")
    assert page.each("figure img", "alt") == [f"{id_} · web" for id_ in ids]
    page.click(".others summary")
    assert page.lines(".others li") == ["e 9%", "f 5%", "g 4%", "h <1%"]


def test_the_legend_explains_bold_the_tick_and_the_chips(page):
    page.open(run_of([answer(0, 1, {"sbert": [9, 0], "pictures": [0, 0.1]})]))
    assert page.each(".chosen .label, .chosen .votes") == ["cat", "sbert"]
    assert page.each("li:has(.tick) :is(.label, .votes)") == ["dog ✓", "pictures"]
    assert page.lines("#legend p")[0].startswith(
        "Bold is the answer, and ✓ the gold label. A scorer stands beside the option that it would"
    )


@pytest.mark.parametrize("screen", [(390, 700), (1280, 480), (700, 300)])
def test_choosing_a_mistake_or_a_page_brings_its_first_row_into_view(page, screen):
    def first_row_is_clear():
        return page.browser.execute_script("""
            const bar = document.querySelector("#bar").getBoundingClientRect();
            const row = document.querySelector("article").getBoundingClientRect();
            return row.top >= bar.bottom - 1 && row.top + 100 < innerHeight""")

    headless.set_screen(page.browser, *screen)
    page.open(CONFUSED)
    page.click("#mistakes button")
    assert len(page.ids) == 10
    assert first_row_is_clear()
    page.click("#clear")
    page.browser.execute_script("scrollTo(0, document.body.scrollHeight)")
    page.click("#next")
    assert first_row_is_clear()


def test_on_a_phone_no_label_breaks_in_mid_word_and_nothing_overflows(page):
    headless.set_screen(page.browser, 390, 700)
    page.open(CONFUSED)
    broken = page.browser.execute_script("""
        const labels = document.querySelectorAll("bdi:not(.id), #labels button");
        return [...labels].flatMap(({ firstChild: text }) => (
          [...text.data.matchAll(/\\S+/g)].filter(({ 0: word, index }) => {
            const range = new Range();
            range.setStart(text, index);
            range.setEnd(text, index + word.length);
            return range.getClientRects().length > 1;
          })))""")
    assert broken == []
    assert page.each("html", "scrollWidth") == [390]


def test_by_keyboard_the_rows_are_one_tab_away_and_the_matrix_is_one_stop(page):
    def focused_name():
        return page.browser.switch_to.active_element.accessible_name

    page.open(CONFUSED)
    page.press(Keys.TAB, Keys.ENTER)
    assert page.focused_id == "0"
    beneficiary, international, _ = sorted(LABELS)
    page.find("#labels button").send_keys(Keys.TAB)
    assert focused_name() == f"10 of “{beneficiary}” answered “{beneficiary}”"
    page.press(Keys.RIGHT, Keys.DOWN)
    assert focused_name() == f"10 of “{international}” answered “{international}”"
    page.press(Keys.TAB)
    assert not page.each("#matrix :focus")
