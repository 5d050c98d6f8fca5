"""One row's answer."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from zlavi.data.pictures import Imagination
from zlavi.data.questions import Gold, Row, Scheme

# F1 is highest when labels are given from half its own value upwards, and a good F1 is 2/3.
_LEAST_OF_SEVERAL = 1 / 3


class Answer(Struct, frozen=True, omit_defaults=True, tag="answer"):
    """One row's answer, with everything that led to it. An empty text has only its row."""

    row: Row
    gold: Gold | None = None
    kind: str = ""
    chosen: tuple[int, ...] = ()
    """Indices of the options given as the answer, best first."""
    fused: list[float] = []
    """The probability of each option."""
    scores: dict[str, list[float | None]] = {}
    """Raw scores by scorer, without the scorers that skipped this row."""
    imagined: list[Imagination] = []
    scheme: Scheme = Scheme()
    fit: float = 1.0
    """The chance that any of the options is right."""
    independent: bool = False
    """Whether each option was judged on its own, as in a multi-label run."""
    none_applies: bool = False
    """Whether the answer is that no option applies, which is not an abstention."""

    @property
    def id(self) -> str:
        """The row's id."""
        return self.row.id

    @property
    def answer(self) -> str | None:
        """The best option, or None if none was given."""
        return self.row.options[self.chosen[0]] if self.chosen else None

    @property
    def labels(self) -> list[str]:
        """All options given, best first: several only in a multi-label run."""
        return [self.row.options[index] for index in self.chosen]

    @property
    def confidence(self) -> float | None:
        """The chance that the answer is right: in a multi-label run, all of it."""
        if not self.fused:
            return None
        if self.independent:
            given, rest = set(self.likeliest), self.scheme.catch_all
            each = ((n, one) for n, one in enumerate(self.fused) if n not in rest)
            return math.prod(one if n in given else 1 - one for n, one in each)
        return max(self.fused) * self.fit

    @property
    def likeliest(self) -> tuple[int, ...]:
        """The options that were chosen or, after an abstention, would have been."""
        if not self.abstained:
            return self.chosen
        return choose(self.row, self.fused, self.scheme, independent=self.independent)

    @property
    def abstained(self) -> bool:
        """Whether the answer was withheld for its low confidence."""
        return bool(self.fused) and not self.chosen and not self.none_applies

    @property
    def probabilities(self) -> dict[str, float]:
        """The probability of each option by name. Options with the same name are added up."""
        named = dict(zip(self.row.options, self.fused, strict=False))
        if len(named) == len(self.fused):
            return named
        named = {}
        for option, probability in zip(self.row.options, self.fused, strict=False):
            named[option] = named.get(option, 0) + probability
        return named

    @property
    def correct(self) -> bool | None:
        """Whether the answer is right, or None without gold. Several labels must all match."""
        if self.gold is None:
            return None
        if self.independent:
            return not self.abstained and set(self.chosen) == set(self.gold.right)
        return bool(self.chosen) and self.chosen[0] in self.gold.right

    def __repr__(self) -> str:
        """The answer alone, without the scores behind it."""
        given = self.labels if self.independent else self.answer
        confidence = "" if self.confidence is None else f", confidence {self.confidence:.2f}"
        return f"<Answer to row {self.id}: {given!r}{confidence}>"

    def vote(self, scorer: str) -> int | None:
        """The option that one scorer alone would choose, or None if it skipped this row."""
        scores = self.scores.get(scorer)
        return None if scores is None else best_option(self.row, scores)


def choose(
    row: Row, probabilities: Sequence[float], scheme: Scheme, *, independent: bool
) -> tuple[int, ...]:
    """The best option or, if each is judged on its own, all that are likely enough, best first."""
    if not independent:
        return (best_option(row, probabilities),)
    least = 1 / 2 if len(probabilities) == 1 else _LEAST_OF_SEVERAL
    named = (index for index in range(len(probabilities)) if index not in scheme.catch_all)
    likely = [index for index in named if probabilities[index] >= least]
    likely.sort(key=lambda index: (-probabilities[index], row.options[index]))
    return tuple(likely) or scheme.catch_all[:1]


def best_option(row: Row, values: Sequence[Any]) -> int:
    """The index of the highest value. A tie goes by a hash, so that no position is favoured."""
    if None in values:
        values = [-math.inf if value is None else value for value in values]
    best = max(values)
    if values.count(best) == 1:
        return values.index(best)
    tied = (index for index, value in enumerate(values) if value == best)
    return max(
        tied, key=lambda index: hashlib.sha256((row.options[index] + row.text).encode()).digest()
    )
