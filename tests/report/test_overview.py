"""The panels about the whole run."""

import numpy as np
import pytest
from msgspec.structs import replace
from selenium.webdriver import ActionChains

import zlavi
from report.handmade import CAT, DOG, answer, believed, picture, run_of, votes
from zlavi_report.page import pictures
from zlavi_report.page.content import content_of
from zlavi_report.page.imagination import changes_in

PETS = [
    believed("a", "cat", cat=0.9, dog=0.05, eel=0.05),
    believed("b", "cat", cat=0.7, dog=0.2, eel=0.1),
    believed("c", "dog", cat=0.5, dog=0.4, eel=0.1),
    believed("d", "dog", cat=0.35, dog=0.55, eel=0.1),
    believed("e", "eel", cat=0.15, dog=0.45, eel=0.4),
]


def test_labels_without_gold(page):
    page.open(run_of([replace(one, gold=None) for one in PETS]))
    assert page.lines("#labels tbody tr") == ["cat 3 70%", "dog 2 50%", "eel 0 \N{EN DASH}"]
    assert page.each("#never .chip") == ["eel"]
    assert page.lines("#pairs li") == ["2 cat ↔ dog", "1 dog ↔ eel"]
    page.click("#pairs button")
    assert page.ids == ["c", "d"]


def test_a_label_is_a_filter_that_combines_with_the_others(page):
    page.open(run_of(PETS))
    page.click("#unsure")
    assert page.lines("#labels td:nth-child(2)") == ["1 of 3", "2", "0"]
    page.click("#labels button")
    assert page.ids == ["c"]
    page.click("#labels button")
    assert page.ids == ["c", "d", "e"]


def test_precision_and_recall(page):
    page.open(run_of(PETS))
    assert page.each("#labels td:nth-child(4)") == ["67%", "50%", "\N{EN DASH}"]
    assert page.each("#labels td:nth-child(5)") == ["100%", "50%", "0%"]


@pytest.mark.parametrize("multi_label", [False, True])
def test_precision_and_recall_agree_with_scikit_learn(multi_label):
    metrics = pytest.importorskip("sklearn.metrics")
    random, labels = np.random.default_rng(0), list("abcde")
    answers = [
        answer(number, int(random.integers(5)), {"sbert": random.normal(size=5).tolist()}, labels)
        for number in range(200)
    ]
    run = run_of(answers, multi_label=multi_label, abstain_below=0.15 if multi_label else 0.35)
    assert run.counts["abstained"] > 10
    gold = [[option in one.gold.right for option in range(5)] for one in run.answers]
    given = [[option in one.chosen for option in range(5)] for one in run.answers]
    precision, recall, *_ = metrics.precision_recall_fscore_support(gold, given)
    ours = sorted(content_of(run)[0].labels, key=lambda label: label.name)
    assert [label.precision for label in ours] == pytest.approx(precision)
    assert [label.recall for label in ours] == pytest.approx(recall)


def test_a_click_on_the_curve_sets_the_threshold(page):
    page.open(run_of(PETS))
    plot = page.find("#plot")
    three_fifths = plot.rect["width"] // 10
    ActionChains(page.browser).move_to_element_with_offset(plot, three_fifths, 0).click().perform()
    assert page.lines("#curve > p") == [
        "--abstain-below 0.51 answers 60.0% of these rows, and 100.0% of those are right."
    ]
    assert page.ids_with("#unsure") == ["c", "e"]
    promised = run_of(PETS, abstain_below=0.51).metrics
    assert (promised["coverage"], promised["accuracy_answered"]) == (60, 100)


def test_abstentions_stand_apart_everywhere(page):
    page.open(run_of(PETS, abstain_below=0.52))
    assert page.ids_with("#abstained") == ["c", "e"]
    assert page.ids_with("#unsure") == ["d"]
    assert page.each(".across span")[-1] == "abstained"
    assert page.each(".cells button", "ariaLabel") == [
        "2 of “cat” answered “cat”",
        "1 of “dog” answered “dog”",
        "1 of “dog” got no answer",
        "1 of “eel” got no answer",
    ]
    assert "--share: 0.5" in page.find(".cells :nth-child(2)").get_attribute("style")
    page.click(".cells .abstained")
    assert page.ids == ["c"]


def test_scorers_are_set_beside_an_accuracy_that_does_not_abstain(page):
    page.open(run_of(PETS, abstain_below=0.8))
    accuracy, when_answered, *_ = page.lines(".figures div")
    assert accuracy.startswith("Accuracy 20.0% 1 of 5 rows right")
    assert accuracy.endswith("abstentions count as wrong")
    assert when_answered == "Accuracy when answered 100.0% 1 of 1 rows"
    assert page.lines("#scorers tr")[1:] == [
        "sbert 5 60.0%",
        "Together, with no abstention 5 60.0%",
    ]


def test_a_narrowed_matrix_still_counts_every_row_of_its_labels(page):
    labels = [f"label {number:02}" for number in range(20)]
    answers = [
        answer(given, 0, {"sbert": scores}, labels)
        for given, scores in enumerate(np.eye(20).tolist())
    ]
    page.open(run_of(answers))
    assert page.each(".across span")[-1] == "other labels"
    assert page.each(".cells button") == ["1"] * 15 + ["5"]
    page.click(".cells :last-child")
    assert page.each(".cells button") == ["1"] * 20


def test_a_mean_over_words_says_so(page):
    answers = votes("bat", sbert="+++-") + votes("bow", sbert="+")
    answers = [replace(one, row=replace(one.row, word=one.gold.group)) for one in answers]
    page.open(run_of(answers))
    assert page.lines(".figures div")[0].startswith("Accuracy 87.5% mean over words 4 of 5 rows")
    assert all(value.endswith("%") for value in page.each(".figures dt + dd"))
    assert page.each("#scorers th")[-1] == "Accuracy there, mean over words"
    assert page.each("#scorers td:last-child") == ["87.5%", "87.5%"]


def test_what_imagination_fixed_and_broke_can_be_listed(page):
    def row(id_, language, vision):
        one_hot = np.eye(3)
        scores = {"sbert": one_hot[language].tolist(), "pictures": (5 * one_hot[vision]).tolist()}
        return answer(id_, 0, scores, ("cat", "dog", "eel"))

    rows = [("fixed", 1, 0), ("fixed too", 2, 0), ("broken", 0, 1), ("lost", 1, 2), ("same", 1, 1)]
    page.open(run_of([row(*one) for one in rows]))
    assert page.lines("#effects li") == [
        "4 changed by imagination",
        "2 fixed",
        "1 broken",
        "1 wrong either way",
    ]
    listed = {"fixed": ["fixed", "fixed too"], "wrong": ["lost"], "broke": ["broken"]}
    for effect, ids in listed.items():
        page.click(f"#effects .{effect}")
        assert page.ids == ids
    assert page.each(".chip.changed") == ["imagination broke it: cat → dog"]


def test_without_gold_imagination_only_changes_answers(page):
    page.open(run_of([answer(0, None, {"sbert": DOG, "pictures": [3, 0]})]))
    assert page.lines("#effects li") == ["1 changed by imagination"]
    assert page.each(".chip.changed") == ["imagination changed it: dog → cat"]


def test_a_run_that_todays_weights_would_answer_otherwise_says_so(page):
    run = run_of([answer(0, None, {"sbert": DOG, "pictures": [3, 0]})])
    run.answers[0] = replace(run.answers[0], chosen=(1,), fused=[0.4, 0.6])
    page.open(run)
    assert page.lines("#effects p") == [
        "The run gave 1 of these rows another answer: it was fused with other weights than today's."
    ]


def test_learning_abstention_and_skipped_rows_are_not_imaginations_doing():
    answers = [
        answer("learnt", 0, {"sbert": [0, 0.1], "pictures": [0, 0.1]}),
        answer("surer", 0, {"sbert": [0.1, 0], "pictures": [9, 0]}),
        answer("pictures only", 0, {"pictures": DOG}),
    ]
    run = run_of(answers, abstain_below=0.6)
    run.answers[0] = replace(run.answers[0], chosen=(0,), fused=[0.9, 0.1])
    assert changes_in(replace(run, config=replace(run.config, learned=True))) == {}


def test_the_pictures_that_each_label_brings_to_mind(page, monkeypatch):
    monkeypatch.setattr(pictures, "PICTURES_PER_LABEL", 2)
    scores = [[3, 1, 0], [2, 2, 0], [1, 3, 0], [9, 9, 9]]
    ids = ["whiskers", "paw", "bone", "not kept"]
    of_text = zlavi.Imagination("text", "web", ids, [1] * 4, [1, 1, 1, 0], None, scores)
    of_eel = zlavi.Imagination("eel", "web", ["river"], [1], [1], 2, [[1]])
    held = {id_: picture("red", id_, "By Ann") for id_ in [*ids, "river"]}
    page.open(run_of([replace(PETS[0], imagined=[of_text, of_eel])], pictures=held))
    shown = {
        label: [alt.split(" · ")[0] for alt in page.each(f"[data-label={label}] img", "alt")]
        for label in ("cat", "dog", "eel")
    }
    assert shown == {"cat": ["whiskers", "paw"], "dog": ["bone", "paw"], "eel": ["river"]}
    assert page.each("#labels summary") == ["By Ann"]


def test_over_the_budget_every_text_keeps_its_best_picture(monkeypatch):
    held = {id_: picture("red", id_) for id_ in "abcd"}
    answers = [
        answer(ids, 0, {"pictures": CAT}, imagined=[found])
        for ids in ("ab", "cd")
        for found in [zlavi.Imagination(ids, "web", list(ids), [0.1, 0.9], [0.5, 0.5])]
    ]
    monkeypatch.setattr(pictures, "PICTURE_BYTES", 2 * len(held["a"].data))
    _, content = content_of(run_of(answers, pictures=held))
    assert [one.origin for one in content.pictures if one] == ["b", "d"]
