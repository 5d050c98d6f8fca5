"""The order in which reviewing rows teaches most.

The labels take turns. Each row is chosen to resemble as many rows as it can that no earlier choice
resembles, above all unsure ones (greedy facility location). A saved run holds no embeddings, so two
rows are alike if they share rare words. scripts/simulate_review.py measures the gain.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

import zlavi
from zlavi_report.page.answers import has_classes

PLANNED_ROWS = 300
"""How many rows are chosen one by one. The others follow, the least sure first."""
SAMPLE_ROWS = 2000
"""How many rows of a larger run they are chosen from, since every pair is compared."""
SURE_WEIGHT = 0.3
"""A sure row counts too: taught on doubtful rows alone, a learner loses faith in good answers."""

# Chinese and Japanese have no spaces, so there each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")


def review_order(answers: Sequence[zlavi.Answer]) -> list[int]:
    """Every row's number. The order reads no gold."""
    doubts = {number: _doubt(answer) for number, answer in enumerate(answers) if answer.fused}
    groups = _rows_by_label(answers)[:PLANNED_ROWS]
    sample = random.Random(0).sample(list(doubts), min(len(doubts), SAMPLE_ROWS))
    pool = sorted({*sample, *(max(group, key=doubts.__getitem__) for group in groups)})
    planned: list[int] = []
    if pool:
        likeness = _likeness([answers[number].row.text for number in pool])
        weights = np.array([SURE_WEIGHT + doubts[number] for number in pool])
        labelled = [np.isin(pool, group) for group in groups]
        unlabelled = ~np.isin(pool, list(chain.from_iterable(groups)))
        places = _choose(likeness, weights, np.array([*labelled, unlabelled]))
        planned = [pool[place] for place in places]
    least_sure_first = sorted(doubts, key=lambda number: -doubts[number])
    return list(dict.fromkeys([*planned, *least_sure_first, *range(len(answers))]))


def _doubt(answer: zlavi.Answer) -> float:
    """How close the row is to getting another answer, from 0 to 1."""
    if answer.independent:
        return 1 - min(abs(2 * probability - 1) for probability in answer.fused)
    first, second, *_ = sorted([*answer.fused, 0.0], reverse=True)
    return 1 - (first - second)


def _rows_by_label(answers: Sequence[zlavi.Answer]) -> list[list[int]]:
    """Each label's rows, the commonest label first. One never chosen gets its likeliest row."""
    chosen: dict[str, list[int]] = {}
    by_options: dict[tuple[str, ...], list[int]] = {}
    for number, answer in enumerate(answers):
        if has_classes(answer):
            by_options.setdefault(answer.row.options, []).append(number)
            for label in answer.labels:
                chosen.setdefault(label, []).append(number)
    for labels, numbers in by_options.items():
        best_rows = np.argmax([answers[number].fused for number in numbers], axis=0)
        for label, best in zip(labels, best_rows, strict=True):
            chosen.setdefault(label, [numbers[best]])
    return sorted(chosen.values(), key=len, reverse=True)


def _choose(likeness: zlavi.Floats, weights: zlavi.Floats, groups: zlavi.Mask) -> list[int]:
    """Take turns among the groups, each a mask over the rows. Every row must be in one."""
    chosen: list[int] = []
    left = groups.copy()
    turns = np.zeros(len(groups))
    covered = np.zeros(len(weights))
    gains = likeness @ weights
    for _ in range(min(PLANNED_ROWS, len(weights))):
        fewest = turns[left.any(axis=1)].min()
        allowed = left[turns == fewest].any(axis=0)
        best = int(np.where(allowed, gains, -np.inf).argmax())
        chosen.append(best)
        turns += groups[:, best]
        left[:, best] = False
        # Only the rows that are now better covered change what the others would add.
        closer = np.flatnonzero(likeness[best] > covered)
        gained = np.clip(likeness[:, closer], covered[closer], likeness[best, closer])
        gains -= (gained - covered[closer]) @ weights[closer]
        covered[closer] = likeness[best, closer]
    return chosen


def _likeness(texts: Sequence[str]) -> zlavi.Floats:
    """For each pair of texts, the cosine of their words, each weighted by its rarity."""
    words = [sorted(set(_WORD.findall(text.lower()))) or [text] for text in texts]
    texts_with = Counter(chain.from_iterable(words))
    rarity = {word: 1 + math.log(len(texts) / count) for word, count in texts_with.items()}
    columns = {word: column for column, word in enumerate(texts_with)}
    values = [zlavi.unit(np.array([rarity[word] for word in some])) for some in words]
    places = [columns[word] for some in words for word in some]
    starts = np.cumsum([0, *map(len, words)])
    vectors = sparse.csr_array((np.concatenate(values), places, starts))
    return np.asarray((vectors @ vectors.T).toarray())
