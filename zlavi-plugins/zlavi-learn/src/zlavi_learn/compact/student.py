"""The student: a table of each token's logits, summed over a text by tf-idf."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from model2vec_rs import Tokenizer

import zlavi
from zlavi import Beliefs, Floats, Indices
from zlavi_learn.archive import Arrays

MOST_CHARACTERS = 20_000
"""It reads no further in a text."""


@dataclass
class Student:
    """Columns are the labels' logits, then the chance that any label fits."""

    definition: str
    """Of its tokenizer, as JSON."""
    idf: Floats
    table: Floats
    """Tokens by columns."""
    offsets: Floats

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """model2vec's, which is twenty times as fast as the usual one."""
        return Tokenizer.from_str(self.definition)

    def beliefs(self, texts: Sequence[str], *, independent: bool) -> Beliefs:
        """What it believes of each text."""
        weights, tokens, bounds = tf_idf(count_tokens(self.tokenizer, texts), self.idf)
        sums = [
            weights[start:end].dot(self.table.take(tokens[start:end], axis=0))
            for start, end in pairwise(bounds.tolist())
        ]
        return beliefs_from(np.array(sums) + self.offsets, independent=independent)

    def arrays(self) -> Arrays:
        """All that it needs."""
        return {
            "tokenizer": np.frombuffer(self.definition.encode(), np.uint8),
            "idf": self.idf.astype(np.float32),
            "table": self.table.astype(np.float16),
            "offsets": self.offsets.astype(np.float32),
        }

    @classmethod
    def of(cls, arrays: Arrays, labels: int) -> Self:
        """The reverse of `arrays`."""
        idf, table, offsets = (
            arrays[name].astype(np.float32) for name in ("idf", "table", "offsets")
        )
        student = cls(arrays["tokenizer"].tobytes().decode(), idf, table, offsets)
        tokens, columns = student.tokenizer.vocab_size, labels + 1
        if (idf.shape, table.shape, offsets.shape) != ((tokens,), (tokens, columns), (columns,)):
            raise ValueError("its arrays do not match its labels and vocabulary")
        return student


class Bags(NamedTuple):
    """Texts by tokens, as the parts of a CSR matrix. SciPy would double the time to start."""

    values: Floats
    tokens: Indices
    bounds: Indices


def count_tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> Bags:
    """How often each text has each token."""
    tokens, bounds = tokenizer.tokenize([text[:MOST_CHARACTERS] for text in texts])
    rows = np.repeat(np.arange(len(texts)), np.diff(bounds))
    # A row and a token in one number, so that one sort counts them all.
    pairs, counts = np.unique(rows << 32 | tokens, return_counts=True)
    starts = np.searchsorted(pairs >> 32, np.arange(len(texts) + 1))
    return Bags(counts.astype(np.float32), pairs & 0xFFFFFFFF, starts)


def tf_idf(counts: Bags, idf: Floats) -> Bags:
    """Rows of length one, as scikit-learn's with `sublinear_tf`."""
    weights = (1 + np.log(counts.values)) * idf[counts.tokens]
    rows = np.repeat(np.arange(len(counts.bounds) - 1), np.diff(counts.bounds))
    lengths = np.sqrt(np.bincount(rows, weights**2))
    return counts._replace(values=(weights / lengths[rows]).astype(np.float32))


def beliefs_from(outputs: Floats, *, independent: bool) -> Beliefs:
    """Probabilities from the student's columns."""
    logits, fit = outputs[:, :-1].astype(float), outputs[:, -1].astype(float)
    if independent:
        return Beliefs(zlavi.sigmoid(logits), np.ones(len(fit)))
    return Beliefs(zlavi.softmax(logits), np.clip(fit, 0.01, 1))
