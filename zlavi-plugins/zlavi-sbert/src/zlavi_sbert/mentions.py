"""A scorer with no model. An embedding blurs a text's several subjects, but its words do not."""

import re
from collections.abc import Sequence
from functools import lru_cache

import zlavi

_STEM_LETTERS = 5


class Mentions(zlavi.Scorer):
    """Scores a label by the share of its words that the text has."""

    card = zlavi.Card(role="words", scale="relevance", spread=1.0, cost=1)
    caches_itself = True  # Looking a score up would take longer than finding it.

    def suits(self, question: zlavi.Question) -> bool:
        """Where labels compete, the encoders do better alone."""
        return self.context.settings.multi_label or len(question.options) == 1

    def score(self, questions: Sequence[zlavi.Question]) -> list[list[float]]:
        """The first shared word counts most."""
        return [
            [_share(_stems(question.text), _stems(option)) ** 0.5 for option in question.options]
            for question in questions
        ]


def _share(text: frozenset[str], label: frozenset[str]) -> float:
    return len(text & label) / max(len(label), 1)


@lru_cache(maxsize=16_384)
def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return frozenset(word.removesuffix("s")[:_STEM_LETTERS] for word in words)
