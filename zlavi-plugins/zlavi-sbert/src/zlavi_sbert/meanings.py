"""The default's larger encoder. It joins the small ones where it is worth its time."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

import zlavi
from zlavi_sbert.scorer import SentenceScorer
from zlavi_torch import all_in_english

_COST = 3


@dataclass
class Meanings(SentenceScorer):
    """Judges senses and choices, and gives a second opinion on a long text's passage."""

    @cached_property
    def card(self) -> zlavi.Card:
        """It comes after the small encoders, so that they can spare it a row."""
        return replace(super().card, cost=_COST)

    def suits(self, question: zlavi.Question) -> bool:
        """On a short text's topic, it would take most of the time."""
        if question.kind == "topic":
            return question.is_excerpt and all_in_english(question)
        return question.kind in ("sense", "choice")
