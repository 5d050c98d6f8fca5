"""Metrics, tallied as answers stream by. All are percentages."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from zlavi.data.answers import Answer
from zlavi.data.arrays import Floats
from zlavi.data.questions import Gold

_Z95 = 1.959964
_CONFIDENCE_BINS = 10


@dataclass
class _Group:
    items: int = 0
    correct: int = 0
    gold: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    agreed: Counter[str] = field(default_factory=Counter)

    def macro_f1(self) -> float:
        both = self.gold + self.predicted
        return fmean(2 * self.agreed[label] / count for label, count in both.items())


class Tally:
    """Accuracy with its interval and, where the rows allow, F1, Spearman and calibration.

    Accuracy, F1 and the majority baseline are computed within each gold group, then averaged.
    """

    def __init__(self) -> None:
        """Start empty."""
        self.confusions: Counter[tuple[str, str]] = Counter()
        """How often each pair of right label and given label occurred."""
        self._groups: defaultdict[str, _Group] = defaultdict(_Group)
        self._abstained = 0
        self._correlation_sum, self._correlations = 0.0, 0
        self._overconfidence: defaultdict[int, float] = defaultdict(float)

    def add(
        self,
        gold: Gold,
        chosen: Sequence[int],
        scores: ArrayLike,
        labels: Sequence[str] | None = None,
        confidence: float | None = None,
    ) -> None:
        """Count one row. `chosen` is best first, and empty for an abstention.

        `scores` ranks the options. `labels` names them, if they are classes that rows share.
        """
        group = self._groups[gold.group]
        correct = bool(chosen) and chosen[0] in gold.right
        group.items += 1
        group.correct += correct
        self._abstained += not chosen
        if labels is not None:
            for index in gold.right:
                group.gold[labels[index]] += 1
            for index in chosen:
                group.predicted[labels[index]] += 1
                group.agreed[labels[index]] += index in gold.right
            if chosen and gold.right:
                right = chosen[0] if correct else gold.right[0]
                self.confusions[labels[right], labels[chosen[0]]] += 1
        if gold.distribution:
            self._correlation_sum += spearman(scores, gold.distribution)
            self._correlations += 1
        if chosen and confidence is not None:
            level = min(int(confidence * _CONFIDENCE_BINS), _CONFIDENCE_BINS - 1)
            self._overconfidence[level] += confidence - correct

    def metrics(self) -> dict[str, float]:
        """The metrics so far: none without gold."""
        groups = list(self._groups.values())
        if not groups:
            return {}
        accuracy = fmean(group.correct / group.items for group in groups)
        # A mean of group means is as precise as one sample of this size.
        effective_size = len(groups) ** 2 / sum(1 / group.items for group in groups)
        low, high = wilson_interval(accuracy, effective_size)
        shares = {"accuracy": accuracy, "accuracy_low": low, "accuracy_high": high}
        if all(group.gold for group in groups):
            shares["f1"] = fmean(group.macro_f1() for group in groups)
            shares["majority"] = fmean(max(group.gold.values()) / group.items for group in groups)
        if self._correlations:
            shares["spearman"] = self._correlation_sum / self._correlations
        items = sum(group.items for group in groups)
        answered = items - self._abstained
        if self._overconfidence:
            shares["calibration_error"] = sum(map(abs, self._overconfidence.values())) / answered
        if self._abstained:
            shares["coverage"] = answered / items
            if answered:
                shares["accuracy_answered"] = sum(group.correct for group in groups) / answered
        return {name: 100 * share for name, share in shares.items()}


class MultiLabelTally:
    """Exact match, and micro and macro F1, for rows that can have any number of labels."""

    def __init__(self) -> None:
        """Start empty."""
        self._labels = _Group()
        self._exact = Tally()

    def add(self, answer: Answer, gold: Gold) -> None:
        """Count one row."""
        right = {answer.row.options[index] for index in gold.right}
        self._labels.gold.update(right)
        self._labels.predicted.update(answer.labels)
        self._labels.agreed.update(right.intersection(answer.labels))
        # The whole set of labels is one answer, which is right (1) or wrong (0).
        verdict = () if answer.abstained else (int(bool(answer.correct)),)
        self._exact.add(Gold((1,)), verdict, (), confidence=answer.confidence)

    def metrics(self) -> dict[str, float]:
        """The metrics so far. Accuracy is the exact match."""
        metrics, labels = self._exact.metrics(), self._labels
        if metrics:
            metrics["exact_match"] = metrics["accuracy"]
        if mentions := labels.gold.total() + labels.predicted.total():
            metrics["micro_f1"] = 200 * labels.agreed.total() / mentions
            metrics["f1"] = 100 * labels.macro_f1()
        return metrics


def wilson_interval(share: float, size: float, z: float = _Z95) -> tuple[float, float]:
    """The Wilson score interval of a proportion, by default at 95%."""
    pull = z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    radius = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - radius, 0), min(centre + radius, 1)


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """Rank correlation with ties averaged, and zero if either side is constant."""
    a, b = _centred_ranks(first), _centred_ranks(second)
    norm = math.sqrt((a @ a) * (b @ b))
    return float(a @ b) / norm if norm else 0.0


def _centred_ranks(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=float)
    ranks: Floats = np.sign(array[:, None] - array).sum(axis=1)
    return ranks
