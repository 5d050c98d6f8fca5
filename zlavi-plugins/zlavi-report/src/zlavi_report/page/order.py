"""The order in which reviewing rows teaches most.

The first rows are chosen one by one, each to resemble as many unsure rows as it can that no earlier
choice resembles (greedy facility location). A saved run holds no embeddings, so two rows are alike
if they share rare words and lean to the same labels. scripts/simulate_review.py measures the gain.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

import zlavi
from zlavi_report.page.answers import has_classes, likeliest

PLANNED_ROWS = 300
"""How many rows are chosen one by one. The others follow, the least sure first."""
SAMPLE_ROWS = 2000
"""How many rows of a larger run they are chosen from, since every pair is compared."""
LIKELIEST_LABELS = 10

# Chinese and Japanese have no spaces, so there each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")


def review_order(answers: Sequence[zlavi.Answer]) -> list[int]:
    """Every row's number. The order starts with one row for each label, and reads no gold."""
    doubts = {number: _doubt(answer) for number, answer in enumerate(answers) if answer.fused}
    groups = _rows_by_label(answers)[:PLANNED_ROWS]
    sample = random.Random(0).sample(list(doubts), min(len(doubts), SAMPLE_ROWS))
    pool = sorted({*sample, *(max(group, key=doubts.__getitem__) for group in groups)})
    planned: list[int] = []
    if pool:
        likeness = _likeness([answers[number] for number in pool])
        weights = np.array([doubts[number] for number in pool])
        first = [np.isin(pool, group) for group in groups]
        planned = [pool[place] for place in _choose(likeness, weights, first)]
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


def _choose(
    likeness: zlavi.Floats, weights: zlavi.Floats, first: Iterable[zlavi.Mask]
) -> list[int]:
    """One row from each of the `first` groups that has none yet, and then any rows."""
    chosen: list[int] = []
    covered = np.zeros(len(weights))
    gains = likeness @ weights

    def choose_among(allowed: zlavi.Mask) -> None:
        best = int(np.where(allowed, gains, -np.inf).argmax())
        chosen.append(best)
        # Only the rows that are now better covered change what the others would add.
        closer = np.flatnonzero(likeness[best] > covered)
        gained = np.clip(likeness[:, closer], covered[closer], likeness[best, closer])
        gains[:] -= (gained - covered[closer]) @ weights[closer]
        gains[best] = -np.inf
        covered[closer] = likeness[best, closer]

    for group in first:
        if not group[chosen].any():
            choose_among(group)
    while len(chosen) < min(PLANNED_ROWS, len(weights)):
        choose_among(np.isfinite(gains))
    return chosen


def _likeness(answers: Sequence[zlavi.Answer]) -> zlavi.Floats:
    """For each pair of rows, the cosine of their tf-idf times the overlap of their labels."""
    words = [set(_WORD.findall(answer.row.text.lower())) or {answer.row.text} for answer in answers]
    rows_with = Counter(word for some in words for word in some)
    rarity = {word: 1 + math.log(len(words) / count) for word, count in rows_with.items()}
    in_words = _cosines([{word: rarity[word] for word in sorted(some)} for some in words])
    return in_words * _cosines(list(map(_leaning, answers)))


def _leaning(answer: zlavi.Answer) -> dict[str, float]:
    options = likeliest(answer, LIKELIEST_LABELS)
    return {answer.row.options[option]: math.sqrt(answer.fused[option]) for option in options}


def _cosines(vectors: Sequence[Mapping[str, float]]) -> zlavi.Floats:
    columns: dict[str, int] = {}
    keys = [columns.setdefault(key, len(columns)) for vector in vectors for key in vector]
    values = np.concatenate([zlavi.unit(np.array([*vector.values()])) for vector in vectors])
    starts = np.cumsum([0, *map(len, vectors)])
    matrix = sparse.csr_array((values, keys, starts))
    return np.asarray((matrix @ matrix.T).toarray())
