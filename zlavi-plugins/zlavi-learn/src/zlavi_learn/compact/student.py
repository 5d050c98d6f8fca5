"""The student: a table of each token's logits, summed over a text by tf-idf."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from tokenizers import Tokenizer

import zlavi
from zlavi import Beliefs, Floats
from zlavi_learn.archive import Arrays

MOST_CHARACTERS = 20_000
"""It reads no further in a text."""


@dataclass
class Student:
    """Columns are the labels' logits, then the chance that any label fits."""

    tokenizer: Tokenizer
    idf: Floats
    table: Floats
    """Tokens by columns."""
    offsets: Floats

    def beliefs(self, texts: Sequence[str], *, independent: bool) -> Beliefs:
        """What it believes of each text."""
        outputs = tf_idf(count_tokens(self.tokenizer, texts), self.idf) @ self.table + self.offsets
        return beliefs_from(outputs, independent=independent)

    def arrays(self) -> Arrays:
        """All that it needs."""
        return {
            "tokenizer": np.frombuffer(self.tokenizer.to_str().encode(), np.uint8),
            "idf": self.idf.astype(np.float32),
            "table": self.table.astype(np.float16),
            "offsets": self.offsets.astype(np.float32),
        }

    @classmethod
    def of(cls, arrays: Arrays, labels: int) -> Self:
        """The reverse of `arrays`."""
        tokenizer = Tokenizer.from_buffer(arrays["tokenizer"].tobytes())
        idf, table, offsets = (
            arrays[name].astype(np.float32) for name in ("idf", "table", "offsets")
        )
        tokens, columns = tokenizer.get_vocab_size(), labels + 1
        if (idf.shape, table.shape, offsets.shape) != ((tokens,), (tokens, columns), (columns,)):
            raise ValueError("its arrays do not match its labels and vocabulary")
        return cls(tokenizer, idf, table, offsets)


def count_tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> csr_array:
    """Texts by tokens."""
    starts = [text[:MOST_CHARACTERS] for text in texts]
    ids = [one.ids for one in tokenizer.encode_batch_fast(starts, add_special_tokens=False)]
    ends = np.cumsum([0, *map(len, ids)])
    tokens = np.fromiter(chain.from_iterable(ids), np.int64)
    shape = len(texts), tokenizer.get_vocab_size()
    counts = csr_array((np.ones(len(tokens), np.float32), tokens, ends), shape)
    counts.sum_duplicates()
    return counts


def tf_idf(counts: csr_array, idf: Floats) -> csr_array:
    """Rows of length one, as scikit-learn's with `sublinear_tf`, which takes seconds to import."""
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * idf[counts.indices]
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights


def beliefs_from(outputs: Floats, *, independent: bool) -> Beliefs:
    """Probabilities from the student's columns."""
    logits, fit = outputs[:, :-1].astype(float), outputs[:, -1].astype(float)
    if independent:
        return Beliefs(np.exp(-np.logaddexp(0, -logits)), np.ones(len(fit)))
    return Beliefs(zlavi.softmax(logits), np.clip(fit, 0.01, 1))
