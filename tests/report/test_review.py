"""Confirming and correcting answers, and feeding them back."""

import csv
import io
import json

import pytest
from msgspec.structs import replace
from selenium.webdriver import Keys

import zlavi
from report.handmade import answer, believed, run_of, votes

PETS = [
    believed("a", None, "purrs", cat=0.9, dog=0.1),
    believed("b", None, "barks", cat=0.55, dog=0.45),
    believed("c", None, "wags", cat=0.3, dog=0.7),
]


def test_a_review_by_clicks_survives_a_reload(page):
    page.open(run_of(PETS))
    assert not page.find("#download").is_enabled()
    page.click("article:nth-child(1) .confirm")
    page.click("article:nth-child(2) li:nth-child(2) .pick")
    page.click("article:nth-child(3) .confirm")
    page.click("article:nth-child(3) .undo")
    page.browser.refresh()
    assert page.each(".chip.reviewed") == ["confirmed: cat", "corrected to: dog"]
    assert page.find("#progress").text == "2 reviewed, 1 corrected"
    assert page.ids_with("#reviewed") == ["a", "b"]
    assert page.downloaded_cells() == [["text", "label"], ["purrs", "cat"], ["barks", "dog"]]
    page.click("#forget")
    page.browser.switch_to.alert.accept()
    page.browser.refresh()
    assert page.find("#progress").text == "0 reviewed, 0 corrected"


def test_a_review_belongs_to_its_rows_and_stores_no_text(page):
    page.open(run_of(PETS))
    page.click(".confirm")
    stored = page.browser.execute_script("return JSON.stringify(localStorage)")
    assert list(json.loads(stored).values()) == ["[0]"]
    page.open(run_of(PETS[::-1]))
    assert page.each(".chip.reviewed") == []
    page.open(run_of([believed("a", None, "purrs", cat=0.2, dog=0.8), *PETS[1:]]))
    # The browser's processes share their storage only after a moment.
    assert page.wait_for(lambda: page.each(".chip.reviewed")) == ["corrected to: cat"]


def test_two_tabs_keep_each_others_marks(page):
    page.open(run_of(PETS))
    first_tab = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.browser.get(page.path.as_uri())
    page.click(".confirm")
    page.browser.close()
    page.browser.switch_to.window(first_tab)
    page.wait_for(lambda: page.each(".chip.reviewed"))
    page.click("article:last-child .confirm")
    assert page.downloaded_cells()[1:] == [["purrs", "cat"], ["wags", "dog"]]


def test_a_browser_that_stores_nothing_says_so_and_still_downloads(page):
    page.open(run_of(PETS))
    page.browser.execute_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.click(".confirm")
    assert page.find("#unsaved").is_displayed()
    assert page.downloaded_cells()[1:] == [["purrs", "cat"]]


def test_a_review_by_keys_crosses_pages_and_resumes_where_it_stopped(page):
    page.open(run_of(votes(sbert="+" * 30)))
    page.click("header .review")
    assert page.focused_id == page.ids[0]
    page.press(Keys.ENTER * 24, "2", "2", "k", "u")
    assert page.find("#progress").text == "25 reviewed, 1 corrected"
    assert page.find("#range").text == "26\N{EN DASH}30 of 30"
    stopped_at = page.focused_id
    page.open(run_of(votes(sbert="+" * 30)))
    page.click("header .review")
    assert page.focused_id == stopped_at
    page.press("j")
    assert page.focused_id == page.ids[1]


def test_a_key_that_is_held_down_marks_one_row(page):
    page.open(run_of(PETS))
    page.click("#skip")
    for repeats in (False, True, True):
        press = {"type": "keyDown", "key": "Enter", "autoRepeat": repeats}
        page.browser.execute_cdp_cmd("Input.dispatchKeyEvent", press)
    assert page.find("#progress").text == "1 reviewed, 0 corrected"


def test_any_of_many_labels_can_be_found_by_key(page):
    labels = [f"label {number}" for number in range(29)] + ["junk 1"]
    page.open(
        run_of([answer(id_, None, {"sbert": list(range(30, 0, -1))}, labels) for id_ in "ab"])
    )
    page.click("#skip")
    page.press("o", "junk 1", Keys.ENTER)
    assert page.each(".chip.reviewed") == ["corrected to: junk 1"]
    assert page.each("[aria-pressed=true] .label") == ["junk 1"]
    assert page.focused_id == "b"


def test_an_abstention_offers_its_best_guess(page):
    page.open(run_of(PETS, abstain_below=0.8), "#abstained=on")
    assert page.each(".confirm") == ["Confirm best guess: cat", "Confirm best guess: dog"]
    page.click("article:last-child .confirm")
    assert page.downloaded_cells()[1:] == [["wags", "dog"]]


def test_multi_label_with_gold(page):
    def judged(id_, right, **probabilities):
        made = believed(id_, right, id_, **probabilities)
        chosen = tuple(option for option, one in enumerate(probabilities.values()) if one > 0.5)
        fused = list(probabilities.values())
        return replace(made, chosen=chosen, fused=fused, independent=True, none_applies=not chosen)

    answers = [
        judged("both", "cat dog", cat=0.9, dog=0.8),
        judged("too many", "cat", cat=0.7, dog=0.6),
        judged("neither", "", cat=0.1, dog=0.1),
        replace(judged("withheld", "dog", cat=0.1, dog=0.55), chosen=()),
    ]
    run = run_of(answers, multi_label=True)
    metrics = {"accuracy": 50, "exact_match": 50, "accuracy_low": 15, "accuracy_high": 85}
    page.open(replace(run, answers=answers, metrics=metrics | {"micro_f1": 75}))
    assert page.each(".figures dt")[:2] == ["Exact match", "Micro F1"]
    assert page.lines("#labels tbody tr") == ["cat 2 80% 100% 100%", "dog 2 70% 50% 50%"]
    assert not page.each("#confusions")
    assert page.ids_with("#wrong") == ["too many"]
    assert page.ids_with("#unlabelled") == ["neither"]
    assert page.ids_with("#abstained") == ["withheld"]
    page.click("#skip")
    page.press(Keys.ENTER, "2", Keys.ENTER, Keys.ENTER, "2", Keys.ENTER)
    assert page.downloaded_cells() == [
        ["text", "labels"],
        ["both", '["cat","dog"]'],
        ["too many", '["cat"]'],
        ["neither", "[]"],
        ["withheld", '["dog","cat"]'],
    ]


def test_multiple_choice_has_no_labels_to_count(page):
    own = {"kind": "choice", "row": {"own_options": True}}
    questions = [
        believed("a", "ant", "Which is smallest?", **own, yak=0.6, ant=0.4),
        believed("b", "red", "Which is a colour?", **own, red=0.8, ant=0.2),
    ]
    page.open(run_of(questions))
    assert not page.each("#labels, #label, #gold, #pairs, #never, #confusions")
    assert page.each("#curve")
    page.click("#wrong")
    page.click("li:has(.tick) .pick")
    assert page.downloaded_cells() == [
        ["text", "choices", "label"],
        ["Which is smallest?", '["yak","ant"]', "ant"],
    ]


def solve(rows, labels=None, **more):
    return zlavi.Solver(scorers="overlap", imaginers="none").solve(rows, labels, **more)


def confirm_all(page, run):
    page.open(run)
    page.click("#skip")
    page.press(Keys.ENTER * run.items)
    return page.download()


@pytest.mark.integration
def test_every_kind_of_row_is_read_back_as_it_was(page):
    senses = {"animal": "it flies", "club": 'a "stick" | pole'}
    rows = [
        {"text": "Which, of these?", "choices": ["b", "a | c", "a"]},
        {"text": "a bat and a bat", "word": "bat", "position": 0, "senses": senses},
        {"text": "banana", "property": "color", "choices": ["red", "yellow"]},
        {"text": "a dog"},
    ]
    first = solve(rows, ["cat", "dog"])
    again = solve(confirm_all(page, first), ["cat", "dog"])
    assert [one.row for one in again.answers] == [one.row for one in first.answers]
    assert [one.gold.right for one in again.answers] == [one.chosen for one in first.answers]


@pytest.mark.integration
def test_texts_are_as_safe_for_a_spreadsheet_as_in_csv_output(page, tmp_path):
    texts = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "-1.5", "-", "'quoted", "'=1", "''=1"]
    texts += ['say "hi", twice;\r\n=1', "寿司 🍣"]
    labels = ["=cat", "-dog"]
    first = solve(texts, labels, output=tmp_path / "answered.csv")
    downloaded = confirm_all(page, first)
    ours, theirs = (
        list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
        for path in (downloaded, tmp_path / "answered.csv")
    )
    assert ours[0]["text"] == "'=1+1"
    assert ours == [{"text": row["text"], "label": row["answer"]} for row in theirs]
    assert [one.row.text for one in solve(downloaded, labels).answers] == texts


@pytest.mark.integration
def test_no_to_a_yes_or_no_question_is_read_back_as_no_label(page):
    run = solve(["spam for you", "hello"], ["spam"])
    yes = [replace(one, chosen=(0,), fused=[0.9], none_applies=False) for one in run.answers]
    page.open(replace(run, answers=yes))
    page.click("#skip")
    page.press(Keys.ENTER, "1")
    assert not page.each(".votes .chip, #pairs")
    assert [one.gold.right for one in solve(page.download(), ["spam"]).answers] == [(0,), ()]
