"""The page as a whole: what it lets in, and runs at the edges."""

import numpy as np

import zlavi
from report.handmade import CAT, DOG, answer, picture, run_of, votes

MARKUP = "</script><!--<script>document.title=1</script><img src=x onerror=alert(1)>{{7*7}}&amp;\"'"


def test_markup_stays_text(page):
    found = zlavi.Imagination(MARKUP, MARKUP, ["__proto__"], [1], [1], 0, [[1]])
    scores = {MARKUP: DOG, "pictures": CAT}
    row = answer(MARKUP, 1, scores, [MARKUP, "__proto__"], text=MARKUP, imagined=[found])
    page.open(run_of([row], task=MARKUP, pictures={"__proto__": picture("red", MARKUP, MARKUP)}))
    page.click("#mistakes button")
    page.find("#search").send_keys("<img")
    page.browser.refresh()
    shown = (".id", ".text", ".chosen bdi", "figcaption", "summary", "td .chip", "#labels button")
    for selector in shown:
        assert page.each(selector)[0] == MARKUP
    assert page.each(".down span") == [MARKUP, "__proto__"]
    assert page.each("figure li") == [f"{MARKUP} · {MARKUP} · {MARKUP}"]
    assert page.each("#label", "value") == [MARKUP]
    assert page.browser.title == f"zlavi report: {MARKUP}"
    page.wait_for(lambda: page.each("figure img", "naturalWidth") == [8])
    assert len(page.each("script")) == 2


def test_the_policy_blocks_what_the_page_did_not_bring(page):
    page.open(run_of(votes(sbert="+")))
    picture_file = page.path.with_name("beside.webp")
    picture_file.write_bytes(picture("red").data)
    script = """const image = new Image(), done = arguments[0];
        image.onload = image.onerror = (event) => done(event.type);
        image.src = "beside.webp";"""
    assert page.browser.execute_async_script(script) == "error"
    assert "Content Security Policy" in page.browser.get_log("browser")[0]["message"]


def test_a_run_with_no_gold_and_no_imaginer_shows_nothing_about_either(page):
    page.open(run_of([answer(0, None, {"sbert": CAT})]))
    assert page.lines(".figures div") == ["Mean confidence 73.1%"]
    assert page.lines("#labels th") == ["Label", "Rows", "Mean confidence"]
    assert not page.each("#confusions, #curve, #gold, #effects, #imagination, img, .tick")
    assert not page.find("#wrong").is_displayed()


def test_a_run_with_no_rows(page):
    page.open(run_of([]))
    page.click("header .review")
    assert page.find("#range").text == "No rows"


def test_an_empty_text_is_neither_wrong_nor_unsure_and_cannot_be_reviewed(page):
    page.open(run_of([answer("empty", 0, {}, text=""), answer("full", 0, {"sbert": [0, 0.1]})]))
    assert page.ids_with("#empty") == ["empty"]
    assert page.ids_with("#wrong") == page.ids_with("#unsure") == ["full"]
    assert page.each("article:first-child .chip") == ["empty text"]
    page.find("article").send_keys("1\n")
    assert page.find("#progress").text == "0 reviewed, 0 corrected"
    page.click("#bar .review")
    assert page.ids == ["full", "empty"]


def test_ten_thousand_rows_are_drawn_a_page_at_a_time(page):
    page.open(run_of(votes(sbert="+++-" * 2500)))
    assert len(page.each("*", "tagName")) < 2000
    page.click("#wrong")
    page.click("#next")
    assert page.find("#range").text == "26\N{EN DASH}50 of 2,500"
    assert page.ids[0] == "103"


def test_five_hundred_labels(page):
    labels = [f"label {number:03}" for number in range(500)]
    rows = [(number, number) for number in range(500)] + [(499, 7)] * 3
    one_hot = np.eye(500).tolist()
    answers = [
        answer(number, right, {"sbert": one_hot[given]}, labels)
        for number, (right, given) in enumerate(rows)
    ]
    page.open(run_of(answers))
    assert page.each("#mistakes li") == ["3 label 499 → label 007"]
    assert len(page.each(".down span")) == 15
    page.click("#few")
    assert page.each(".down span") == labels
    cell = page.find(".cells .wrong")
    assert cell.rect["y"] == page.find(".down :nth-child(500)").rect["y"]
    assert cell.rect["x"] == page.find(".across :nth-child(8)").rect["x"]
    cell.click()
    assert page.ids == ["500", "501", "502"]
    assert page.each("article:first-child .label")[-1] == "label 499 ✓"
