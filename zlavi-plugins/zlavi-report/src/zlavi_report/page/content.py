"""All that the page says about a run: an overview for the templates, and data for the script."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

import zlavi
from zlavi_report.page import accuracy
from zlavi_report.page.answers import best_guess
from zlavi_report.page.imagination import Effect, changes_in
from zlavi_report.page.labels import (
    Confusion,
    Label,
    Pair,
    competing_pairs,
    confusions_of,
    labels_of,
)
from zlavi_report.page.order import review_order
from zlavi_report.page.pictures import Thumbnail
from zlavi_report.page.rows import Menu, Row, RowMaker


class Overview(NamedTuple):
    """What the panels above the rows show."""

    figures: list[accuracy.Figure]
    averaged_over: str
    accuracy_of_guesses: float | None
    """The accuracy with no abstention, which alone can stand beside the scorers'."""
    labels: list[Label]
    label_strips: dict[str, int]
    pairs: list[Pair]
    effects: Counter[Effect] | None
    """None for a run in which imagination can have had no effect."""
    overruled: int
    """How many of the rows that imagination changed have yet another answer in the run."""


class Content(Struct, rename="camel"):
    """What the script draws."""

    digest: str
    """Names the rows and their options, so that any run on the same ones finds their review."""
    multi_label: bool
    scorers: list[str]
    menus: list[Menu]
    rows: list[Row]
    strips: list[tuple[int, ...]]
    pictures: list[Thumbnail | None]
    confusions: list[Confusion]
    curve: list[accuracy.Point]


def content_of(run: zlavi.Result) -> tuple[Overview, Content]:
    """What the page shows of a run."""
    answers = run.answers
    guesses = list(map(best_guess, answers))
    labels = labels_of(answers)
    pairs = competing_pairs(answers)
    changes = changes_in(run)

    maker = RowMaker(run.config.scorers)
    label_strips = maker.album.add_labels(answers)
    rows = [
        maker.make(answer, guess, (changes or {}).get(number))
        for number, (answer, guess) in enumerate(zip(answers, guesses, strict=True))
    ]
    for place, pair in enumerate(pairs):
        for number in pair.rows:
            rows[number].pair = place
    for turn, number in enumerate(review_order(guesses)):
        rows[number].turn = turn

    overview = Overview(
        figures=accuracy.figures_of(run),
        averaged_over=accuracy.averaged_over(run),
        accuracy_of_guesses=accuracy.accuracy_of(guesses),
        labels=labels,
        label_strips=label_strips,
        pairs=pairs,
        effects=None if changes is None else Counter(one.effect for one in changes.values()),
        overruled=sum(set(row.change.after) != set(row.guess) for row in rows if row.change),
    )
    content = Content(
        digest=_digest(answers),
        multi_label=any(row.several for row in rows),
        scorers=list(run.config.scorers),
        menus=maker.menus,
        rows=rows,
        strips=maker.album.strips,
        pictures=maker.album.thumbnails(run.pictures),
        confusions=confusions_of(answers, labels),
        curve=accuracy.curve_of(guesses),
    )
    return overview, content


def _digest(answers: Sequence[zlavi.Answer]) -> str:
    digest = hashlib.blake2b(digest_size=10)
    for answer in answers:
        row = answer.row
        asked = (row.text, row.word, row.position, row.attribute, row.options, answer.independent)
        digest.update(msgspec.json.encode(asked))
    return digest.hexdigest()
