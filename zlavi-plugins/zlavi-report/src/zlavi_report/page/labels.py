"""How each label fared, alone and against the others."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

import zlavi
from zlavi_report.page.answers import has_classes, likeliest, names

RIVAL_RATIO = 0.5
"""The second label competes with the first if it is at least this many times as likely."""
MOST_PAIRS = 6


@dataclass
class Label:
    """A label's counts over the whole run."""

    name: str
    description: str
    rows: int = 0
    """The rows that were given it."""
    total_confidence: float = 0
    judged: int = 0
    """Of the rows that were given it, those with gold."""
    agreed: int = 0
    """Of those, the ones for which it is right."""
    gold: int = 0
    """The rows for which it is right, whatever they were given."""

    @property
    def confidence(self) -> float | None:
        """The mean chance that it is right, over the rows that were given it."""
        return self.total_confidence / self.rows if self.rows else None

    @property
    def precision(self) -> float | None:
        """None if no row with gold was given it."""
        return self.agreed / self.judged if self.judged else None

    @property
    def recall(self) -> float | None:
        """An abstention counts as a miss. None if it is never right."""
        return self.agreed / self.gold if self.gold else None


class Pair(NamedTuple):
    """Two labels, and the numbers of the rows in which they compete."""

    first: str
    second: str
    rows: list[int]


class Confusion(Struct):
    """A cell of the matrix. `given` is None for the rows on which the solver abstained."""

    right: str
    given: str | None
    rows: int
    share: float
    """Of all rows for which `right` is right."""
    filters: dict[str, str]
    """What makes the page list these rows."""


def labels_of(answers: Iterable[zlavi.Answer]) -> list[Label]:
    """Every label, the most often chosen first."""
    classified = list(filter(has_classes, answers))
    labels: dict[str, Label] = {}
    for row in {answer.row.options: answer.row for answer in classified}.values():
        descriptions = row.descriptions or [""] * len(row.options)
        for name, description in zip(row.options, descriptions, strict=True):
            labels.setdefault(name, Label(name, description))
    for answer in classified:
        right = set(names(answer, answer.gold.right if answer.gold else ()))
        for name in right:
            labels[name].gold += 1
        for option, name in zip(answer.chosen, answer.labels, strict=True):
            label = labels[name]
            label.rows += 1
            label.total_confidence += answer.fused[option] * answer.fit
            label.judged += answer.gold is not None
            label.agreed += name in right
    return sorted(labels.values(), key=lambda label: -label.rows)


def competing_pairs(answers: Sequence[zlavi.Answer]) -> list[Pair]:
    """The pairs of labels that are most often a row's likeliest two, and close."""
    rows: dict[tuple[str, ...], list[int]] = {}
    for number, answer in enumerate(answers):
        if has_classes(answer) and (rivals := _rivals(answer)):
            rows.setdefault(rivals, []).append(number)
    pairs = [Pair(first, second, numbers) for (first, second), numbers in rows.items()]
    return sorted(pairs, key=lambda pair: -len(pair.rows))[:MOST_PAIRS]


def _rivals(answer: zlavi.Answer) -> tuple[str, ...]:
    if answer.none_applies or len(answer.fused) < 2:
        return ()
    first, second = likeliest(answer, 2)
    if answer.fused[second] < RIVAL_RATIO * answer.fused[first]:
        return ()
    return tuple(sorted(names(answer, (first, second))))


def confusions_of(answers: Iterable[zlavi.Answer], labels: Iterable[Label]) -> list[Confusion]:
    """The cells that hold any row, fullest first. A wrong row counts for each right label."""
    counts: Counter[tuple[str, str | None]] = Counter()
    for answer in filter(has_classes, answers):
        if answer.gold and not answer.independent:
            rights = answer.chosen[:1] if answer.correct else answer.gold.right
            counts.update((right, answer.answer) for right in set(names(answer, rights)))
    totals = {label.name: label.gold for label in labels}
    return [
        Confusion(right, given, rows, rows / totals[right], _filters(right, given))
        for (right, given), rows in counts.most_common()
    ]


def _filters(right: str, given: str | None) -> dict[str, str]:
    if given is None:
        return {"gold": right, "abstained": "on"}
    if given == right:
        return {"gold": right, "label": given}
    return {"gold": right, "label": given, "wrong": "on"}
