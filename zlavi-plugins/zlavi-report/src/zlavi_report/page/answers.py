"""What several parts of the page ask of an answer."""

from collections.abc import Iterable
from heapq import nlargest

from msgspec.structs import replace

import zlavi


def has_classes(answer: zlavi.Answer) -> bool:
    """Whether its options are labels that other rows share, as the core's metrics take it."""
    return bool(answer.fused) and answer.kind != "choice"


def names(answer: zlavi.Answer, options: Iterable[int]) -> list[str]:
    """The names of some of its options."""
    return [answer.row.options[option] for option in options]


def likeliest(answer: zlavi.Answer, count: int) -> list[int]:
    """Its likeliest options, best first."""
    return nlargest(count, range(len(answer.fused)), key=answer.fused.__getitem__)


def best_guess(answer: zlavi.Answer) -> zlavi.Answer:
    """The answer as it would be had the solver not abstained."""
    if not answer.abstained:
        return answer
    return replace(answer, chosen=answer.likeliest, none_applies=not answer.likeliest)
