"""The page's figures, each with the words that it needs to be read rightly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

import zlavi


class Figure(NamedTuple):
    """A headline number."""

    title: str
    value: str
    notes: Sequence[str] = ()


class Point(Struct):
    """What abstaining below a confidence, in percent, would come to."""

    threshold: int
    answered: float
    accuracy: float


def figures_of(run: zlavi.Result) -> list[Figure]:
    """Those of the run's metrics that it has, or its mean confidence if it has no gold."""
    scored = [answer for answer in run.answers if answer.fused]
    figures = _against_gold(run) if run.metrics else []
    if abstentions := sum(answer.abstained for answer in scored):
        note = f"abstained on {abstentions:,} of {len(scored):,}"
        figures.append(Figure("Answered", f"{1 - abstentions / len(scored):.1%}", [note]))
    if scored:
        mean = np.mean([answer.confidence or 0 for answer in scored])
        figures.append(Figure("Mean confidence", f"{mean:.1%}"))
    return figures


def _against_gold(run: zlavi.Result) -> list[Figure]:
    metrics, over = run.metrics, averaged_over(run)
    judged = [answer for answer in run.answers if answer.fused and answer.gold]
    right = sum(bool(answer.correct) for answer in judged)
    answered = sum(not answer.abstained for answer in judged)
    mean = [f"mean over {over}"] if over else []
    accuracy_notes = [
        *mean,
        f"{right:,} of {len(judged):,} rows right",
        f"95%: {metrics['accuracy_low']:.1f}% to {metrics['accuracy_high']:.1f}%",
    ]
    if answered < len(judged):
        accuracy_notes.append("abstentions count as wrong")
    accuracy = "Exact match" if "exact_match" in metrics else "Accuracy"
    shares = {
        "accuracy": (accuracy, accuracy_notes),
        "accuracy_answered": (f"{accuracy} when answered", [f"{right:,} of {answered:,} rows"]),
        "micro_f1": ("Micro F1", []),
        "f1": ("Macro F1", mean),
        "majority": ("Commonest label", mean),
        "calibration_error": ("Calibration error", []),
    }
    figures = [
        Figure(title, f"{metrics[name]:.1f}%", notes)
        for name, (title, notes) in shares.items()
        if name in metrics
    ]
    if "spearman" in metrics:
        figures.append(Figure("Spearman", f"{metrics['spearman']:.1f}%", ["rank correlation"]))
    return figures


def averaged_over(run: zlavi.Result) -> str:
    """What the metrics are a mean over, if the gold comes in several groups."""
    judged = [(answer.row, answer.gold) for answer in run.answers if answer.gold]
    if len({gold.group for _, gold in judged}) < 2:
        return ""
    return "words" if all(gold.group == row.word for row, gold in judged) else "groups"


def accuracy_of(guesses: Sequence[zlavi.Answer]) -> float | None:
    """The share that is right, averaged over the gold's groups as the run's metrics are."""
    groups: dict[str, list[bool]] = {}
    for guess in guesses:
        if guess.fused and guess.gold:
            groups.setdefault(guess.gold.group, []).append(bool(guess.correct))
    return float(np.mean([np.mean(group) for group in groups.values()])) if groups else None


def curve_of(guesses: Sequence[zlavi.Answer]) -> list[Point]:
    """A point for each threshold at which any row with gold is answered."""
    judged = [guess for guess in guesses if guess.fused and guess.gold]
    confidences = np.array([guess.confidence for guess in judged])
    correct = np.array([guess.correct for guess in judged])
    return [
        Point(threshold, float(answered.mean()), float(correct[answered].mean()))
        for threshold in range(101)
        if (answered := confidences >= threshold / 100).any()
    ]
