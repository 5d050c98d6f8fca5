"""Looking at the labels before answering. No text has a say, so rows stay independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import zlavi
from zlavi_tasks import names
from zlavi_tasks.opposites import Opposites

MOST_OPPOSED_LABELS = 8
"""Among more, two opposites are a small part of the question, and not worth a larger model."""
_MOST_NAMED = 4


class Plan(NamedTuple):
    """How to read a set of labels."""

    kind: str
    scheme: zlavi.Scheme
    summary: str


@dataclass
class Planner:
    """Makes plans."""

    other: Sequence[str]
    """The labels that the user marked as taking the rest."""
    opposites: Opposites | None

    def plan(self, labels: tuple[str, ...], descriptions: tuple[str, ...]) -> Plan:
        """The first reading that fits: a rating, a label and its negation, opposites, or topics."""
        marked = self._marked(labels)
        # A description may give "positive" another meaning than approval.
        ranks = names.star_ranks(labels) or (() if descriptions else names.verdict_ranks(labels))
        if ranks and not marked:
            return Plan("rating", zlavi.Scheme(ranks=ranks), f"a rating, {_span(labels, ranks)}")
        if not marked and (ranks := names.degree_ranks(labels) or names.verdict_ranks(labels)):
            return Plan("opposed", zlavi.Scheme(ranks=ranks), f"a scale, {_span(labels, ranks)}")

        negations = [n for n, label in enumerate(labels) if names.negates_another(label, labels)]
        usual = [n for n, label in enumerate(labels) if names.is_catch_all(label)]
        rest = sorted({*marked, *negations, *usual})
        if len(rest) == len(labels):
            rest = marked if len(marked) < len(labels) else []
        kind, notes = "topic", []
        if negations and len(labels) == 2:
            kind = "detection"
        elif pair := self._opposed(labels, rest):
            kind, notes = "opposed", [f"{_listed(labels, pair)} are opposites"]
            if len(labels) == 3 and [names.plain(labels[n]) for n in rest] == ["neutral"]:
                ranks = tuple({pair[0]: -1.0, pair[1]: 1.0}.get(n, 0.0) for n in range(3))
                return Plan(kind, zlavi.Scheme(ranks=ranks), f"{notes[0]}, with neutral between")
        if rest:
            notes.append(f"what fits no other label goes to {_listed(labels, rest)}")
        notes += _codes(labels, descriptions)
        return Plan(kind, zlavi.Scheme(catch_all=tuple(rest)), "; ".join(notes))

    def _marked(self, labels: tuple[str, ...]) -> list[int]:
        wanted = set(map(names.plain, self.other))
        return [index for index, label in enumerate(labels) if names.plain(label) in wanted]

    def _opposed(self, labels: tuple[str, ...], rest: list[int]) -> tuple[int, int] | None:
        named = [index for index in range(len(labels)) if index not in rest]
        if not self.opposites or not 2 <= len(named) <= MOST_OPPOSED_LABELS:
            return None
        pair = self.opposites.among([names.spelt(labels[index]) for index in named])
        return pair and (named[pair[0]], named[pair[1]])


def _codes(labels: tuple[str, ...], descriptions: tuple[str, ...]) -> list[str]:
    """One odd name among many is more likely jargon than a code."""
    bare = (n for n in range(len(labels)) if not (descriptions and descriptions[n]))
    codes = [index for index in bare if names.is_code(labels[index])]
    if 3 * len(codes) < len(labels):
        return []
    return [
        f"a model can make nothing of codes such as {_listed(labels, codes)}, so give each a "
        f"description ('{labels[codes[0]]} :: what it means') or examples"
    ]


def _span(labels: tuple[str, ...], ranks: tuple[float, ...]) -> str:
    return f"from {labels[ranks.index(-1)]!r} to {labels[ranks.index(1)]!r}"


def _listed(labels: tuple[str, ...], indices: Sequence[int]) -> str:
    return " and ".join(repr(labels[index]) for index in indices[:_MOST_NAMED])
