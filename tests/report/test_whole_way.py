"""From a file with no gold, through the browser, to better answers."""

import csv
import random

import pytest
from click.testing import CliRunner

from zlavi.cli.main import main

WORDS = {
    "billing": ["billing", "invoice", "charged", "refund", "card"],
    "delivery": ["delivery", "parcel", "courier", "late", "tracking"],
    "login": ["login", "password", "locked", "account", "code"],
}
REVIEWED = 12


def solve(*arguments):
    labels = [f"--label={label}" for label in WORDS]
    command = ["solve", "--scorer=overlap", "--imaginer=none", *labels, *map(str, arguments)]
    done = CliRunner().invoke(main, command, catch_exceptions=False)
    assert done.exit_code == 0, done.output


def answers_in(path):
    with path.open(newline="") as file:
        return {row["text"]: row["answer"] for row in csv.DictReader(file)}


@pytest.mark.integration
def test_corrections_raise_the_accuracy_on_rows_that_were_not_reviewed(page, tmp_path):
    draw = random.Random(0).sample
    truth = {" ".join(draw(words, 2)): label for label, words in WORDS.items() for _ in range(40)}
    texts, before, after = (tmp_path / name for name in ("texts.txt", "before.csv", "after.csv"))
    texts.write_text("\n".join(truth))
    solve("--input", texts, "--output", before, "--report", page.path)

    page.browser.get(page.path.as_uri())
    page.click("header .review")
    for _ in range(REVIEWED):
        text, *options = page.each("article:focus :is(.text, .label)")
        page.press(str(options.index(truth.pop(text)) + 1))
    examples = page.download()
    solve("--input", texts, "--examples", examples, "--output", after, "--report", page.path)

    def accuracy(path):
        answers = answers_in(path)
        return sum(answers[text] == label for text, label in truth.items()) / len(truth)

    assert accuracy(after) > accuracy(before)
    page.browser.refresh()
    assert page.find("#progress").text.startswith(f"{REVIEWED} reviewed")
    assert f"on {REVIEWED} examples" in page.find("#validation").text
