"""From probabilities to answers."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from zlavi.components.fuser import Fuser
from zlavi.data.pictures import Imagination
from zlavi.data.questions import Gold, Item, Row
from zlavi.data.scores import Scores
from zlavi.data.settings import Settings
from zlavi.fusion.constants import shipped_constants


class Answer(Struct, frozen=True, omit_defaults=True, tag="answer"):
    """One row's answer, with everything that led to it. An empty text has only its row."""

    row: Row
    gold: Gold | None = None
    kind: str = ""
    chosen: tuple[int, ...] = ()
    """Indices of the options given as the answer, best first. Empty for an abstention."""
    fused: list[float] = []
    """The probability of each option."""
    scores: dict[str, list[float | None]] = {}
    """Raw scores by scorer, without the scorers that skipped this row."""
    imagined: list[Imagination] = []

    @property
    def id(self) -> str:
        """The row's id."""
        return self.row.id

    @property
    def answer(self) -> str | None:
        """The best option, or None for an empty text or an abstention."""
        return self.row.options[self.chosen[0]] if self.chosen else None

    @property
    def labels(self) -> list[str]:
        """All options given, best first: several only in a multi-label run."""
        return [self.row.options[index] for index in self.chosen]

    @property
    def confidence(self) -> float | None:
        """The probability of the best option."""
        return max(self.fused, default=None)

    @property
    def probabilities(self) -> dict[str, float]:
        """The probability of each option by name. Options with the same name are added up."""
        named: dict[str, float] = {}
        for option, probability in zip(self.row.options, self.fused, strict=False):
            named[option] = named.get(option, 0) + probability
        return named

    @property
    def correct(self) -> bool | None:
        """Whether the best option is right, or None without gold."""
        return (
            None if self.gold is None else bool(self.chosen) and self.chosen[0] in self.gold.right
        )

    def vote(self, scorer: str) -> int | None:
        """The option that one scorer alone would choose, or None if it skipped this row."""
        scores = self.scores.get(scorer)
        return None if scores is None else best_option(self.row, scores)


def is_empty(row: Row) -> bool:
    """Whether there is nothing to ask about."""
    return not row.text or row.text.isspace()


def best_option(row: Row, values: Sequence[Any]) -> int:
    """The index of the highest value. A tie goes by a hash, so that no position is favoured."""
    if None in values:
        values = [-np.inf if value is None else value for value in values]
    best = max(values)
    if values.count(best) == 1:
        return values.index(best)
    tied = (index for index, value in enumerate(values) if value == best)
    return max(
        tied, key=lambda index: hashlib.sha256((row.options[index] + row.text).encode()).digest()
    )


def decide(
    items: Sequence[Item],
    scores: Scores,
    fuser: Fuser,
    imagined: Mapping[int, list[Imagination]],
    settings: Settings,
) -> Iterator[Answer]:
    """An answer for each item. `scores` and `imagined` leave out the empty texts."""
    votes = {
        name: (scores.voted(name).tolist(), np.where(np.isnan(raw), np.array(None), raw).tolist())
        for name, raw in scores.raw.items()
    }
    fused = fuser.fuse(scores).tolist() if scores.ids else []
    scored = enumerate(zip(scores.kinds.tolist(), fused, strict=True))
    for item in items:
        if is_empty(item.row):
            yield Answer(item.row, item.gold)
            continue
        index, (kind, padded) = next(scored)
        width = len(item.row.options)
        probabilities = padded[:width]
        chosen = _choose(item.row, probabilities, settings)
        raw = {name: rows[index][:width] for name, (voted, rows) in votes.items() if voted[index]}
        yield Answer(item.row, item.gold, kind, chosen, probabilities, raw, imagined.get(index, []))


def _choose(row: Row, probabilities: list[float], settings: Settings) -> tuple[int, ...]:
    best = best_option(row, probabilities)
    if probabilities[best] < settings.abstain_below:
        return ()
    if not settings.multi_label:
        return (best,)
    floor = shipped_constants().multi_label_ratio * probabilities[best]
    others = (
        index for index, value in enumerate(probabilities) if value >= floor and index != best
    )
    return (best, *sorted(others, key=lambda index: -probabilities[index]))
