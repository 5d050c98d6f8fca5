"""What the labels' own texts say, before any example."""

import re

import numpy as np

import zlavi
from zlavi import Floats, Mask, Question

_WORD = re.compile(r"[^\W\d_]{2,}|[^\x00-\x7f]")


def directions(question: Question, embedder: zlavi.Scorer | None, size: int) -> Floats:
    """Where each label's text lies from the others. A catch-all's lies nowhere."""
    named = ~catch_all(question)
    if embedder is None or not named.any():
        return np.zeros((len(named), size), np.float32)
    vectors = embedder.embed_plain(_worded(question))
    return np.asarray((vectors - vectors[named].mean(axis=0)) * named[:, None], np.float32)


def catch_all(question: Question) -> Mask:
    """The labels which mean that no other applies."""
    return np.isin(np.arange(len(question.options)), question.scheme.catch_all)


def are_codes(question: Question) -> bool:
    """Whether no word tells the labels apart, as with A and B, or class_1 and class_2."""
    # A task words a rating as its verdict, but numbers need not be ratings.
    labels = question.options if question.scheme.ranks else _worded(question)
    words = {frozenset(_WORD.findall(label)) for label in labels}
    return len(words) == 1 and (len(labels) > 1 or not words.pop())


def _worded(question: Question) -> tuple[str, ...]:
    """As the task words them, descriptions included."""
    return question.similarity[0].options if question.similarity else question.options
