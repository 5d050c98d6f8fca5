"""The labelled sets that learning is measured on, and seeded draws of examples from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

import zlavi

ENGLISH = (
    "sst2", "yelp_sentences", "tweet_sentiment", "sms_spam", "emotion", "trec", "sib200_en",
    "crisis_tweets", "dbpedia", "stackoverflow", "banking77", "clinc150", "huffpost",
    "medical_abstracts",
)  # fmt: skip
MULTI_LABEL = ("goemotions", "nlupp_banking")


@dataclass
class LabelledSet:
    """Texts, their labels, and which are right."""

    name: str
    items: list[zlavi.Item]
    labels: dict[str, str]
    right: zlavi.Mask

    @classmethod
    def read(cls, folder: Path, name: str) -> Self:
        """NAME.jsonl, with NAME.labels.txt beside it."""
        paths = folder / f"{name}.jsonl", folder / f"{name}.labels.txt"
        source = zlavi.read_examples(*paths, multi_label=name in MULTI_LABEL)
        items, labels = list(source.items), source.labels.described
        right = np.array([np.isin(range(len(labels)), item.gold.right) for item in items])
        return cls(name, items, labels, right)

    def rows(self, chosen: zlavi.Mask) -> list[dict[str, object]]:
        """As a user would give them."""
        names = np.array(list(self.labels))
        return [
            {"text": self.items[index].row.text, "gold": names[self.right[index]].tolist()}
            for index in np.flatnonzero(chosen)
        ]

    def each_label(self, count: int, seed: int) -> zlavi.Mask:
        """Some rows of each label, but at most half. It is 4 where a set cannot spare 8."""
        rows, labels = self.right.shape
        count = min(count, 4) if rows < 2 * count * labels else count
        order = np.random.default_rng(seed).permutation(rows)
        wanted = np.clip(self.right.sum(axis=0) // 2, 1, count)
        early = self.right[order] & (self.right[order].cumsum(axis=0) <= wanted)
        return np.isin(range(rows), order[early.any(axis=1)])

    def at_random(self, count: int, seed: int) -> zlavi.Mask:
        """Some rows, but at most half."""
        rows = len(self.items)
        return np.random.default_rng(seed).permutation(rows) < min(count, rows // 2)
