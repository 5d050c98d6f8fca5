"""The authors' own scores, through the analyses, against what the paper says of them."""

import json
from statistics import fmean

import numpy as np
import pytest

from report.handmade import answer, run_of
from zlavi_report.compare import complementarity, results
from zlavi_report.compare.datasets import gather

pytestmark = pytest.mark.integration

# Table 8.
SIZES = {
    "pictures": 150e6,
    "sbert": 110e6,
    "simcse": 355e6,
    "roberta": 355e6,
    "bart": 400e6,
    "gpt-neo-1.3B": 1.3e9,
    "gpt-neo-2.7B": 2.7e9,
    "gpt-j-6B": 6e9,
    "opt-30b": 30e9,
}


@pytest.fixture
def published(shared_data):
    def dataset(task, names=SIZES):
        arrays = dict(np.load(shared_data / "published-scores" / f"{task}.npz"))
        arrays["pictures"] = arrays["clip_combine"]
        answers = []
        for row, right in enumerate(arrays["gold"].tolist()):
            width = np.isfinite(arrays["sbert"][row]).sum()
            scores = {name: arrays[name][row, :width].tolist() for name in names}
            group = str(arrays["group"][row]) if "group" in arrays else ""
            answers.append(answer(row, right, scores, "abcdefghijk"[:width], group=group))
        return gather({task: run_of(answers, task=task, sizes=SIZES)})[0]

    return dataset


def test_sixteen_words_improve_and_four_get_worse(published):
    (run,) = published("coarsewsd-20", ["sbert", "pictures"]).runs
    change = {word: row["improvement"] for word, row in results.words(run).rows.items()}
    assert {word for word in change if change[word] < 0} == {"pound", "chair", "digit", "club"}
    assert sum(value > 0 for value in change.values()) == 16


def test_imagination_gains_more_than_a_second_language_model(published, shared_data):
    expected = json.loads((shared_data / "published-scores/expected.json").read_text())["qasc"]
    rows = complementarity.gain(published("qasc"), "simcse").rows
    mean = {added: row["mean"] for added, row in rows.items()}
    assert mean["pictures, w = 0.5"] > mean["simcse, w = 0.5"]
    cells = [expected[name] for name in SIZES if name not in ("pictures", "simcse")]
    gains = [cell["fused"]["accuracy"] / cell["alone"]["accuracy"] - 1 for cell in cells]
    assert mean["pictures, equation 9"] == pytest.approx(100 * fmean(gains), abs=0.3)


def test_pictures_overlap_less_with_language_models_than_those_do_with_each_other(published):
    language = ["sbert", "simcse", "roberta", "bart"]
    right, wrong = complementarity.overlaps(published("situation", [*language, "pictures"]))
    for rows in (right.rows, wrong.rows):
        for name in language:
            assert min(rows, key=lambda other: rows[other][name]) == "pictures"
