"""Parts of a text: its sentences, its clauses, and the passage that matters."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np

import zlavi

_SENTENCE_END = re.compile(r"(?<=[.!?؟।])\s+(?![a-z])|(?<=[。！？])|\n+")  # noqa: RUF001
_CLAUSE_END = re.compile(r"[,;]\s|\s(?:and|but|plus|as well as)\s", re.IGNORECASE)
_LONGEST_SENTENCE = 600
_LEAST_CLAUSE_WORDS = 2


def sentences(text: str) -> list[str]:
    """A run of text with no full stop is cut into pieces that an encoder reads whole."""
    return [
        piece
        for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text)))
        for piece in _fitted(sentence)
    ]


def clauses(text: str) -> list[str]:
    """The parts that could each be about a label of their own."""
    parts = (part.strip() for one in sentences(text) for part in _CLAUSE_END.split(one))
    return [part for part in parts if len(part.split()) >= _LEAST_CLAUSE_WORDS]


def key_passage(parts: Sequence[str], relevance: zlavi.Floats, length: int) -> str:
    """The most relevant parts in their own order, up to about this many characters."""
    kept, room, best = [], length, relevance.max()
    # A sentence under half as relevant as the best would only dilute it.
    least = best - max(best / 2, 0)
    for index in np.argsort(-relevance, kind="stable").tolist():
        if room <= 0 or relevance[index] < least:
            break
        kept.append(index)
        room -= len(parts[index])
    return " ".join(parts[index] for index in sorted(kept))


def _fitted(sentence: str) -> list[str]:
    if len(sentence) <= _LONGEST_SENTENCE:
        return [sentence]
    return textwrap.wrap(sentence, _LONGEST_SENTENCE // 2)
