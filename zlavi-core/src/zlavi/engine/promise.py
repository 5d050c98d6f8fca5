"""`--target-accuracy`: the lowest confidence at which enough of the answers are right."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from zlavi.data.answers import Answer
from zlavi.data.errors import InputError
from zlavi.data.results import Validation
from zlavi.engine.metrics import wilson_interval

_Z = 1.645
"""One-sided, 95%."""


def validate(
    held_out: Sequence[Answer], zero_shot: Sequence[Answer], target: float | None = None
) -> Validation:
    """Judge answers to examples that were left out, and choose a threshold if there is a target."""
    threshold = 0.0 if target is None else _threshold(held_out, target)
    return Validation(
        examples=len(held_out),
        accuracy=100 * fmean(bool(answer.correct) for answer in held_out),
        zero_shot_accuracy=100 * fmean(bool(answer.correct) for answer in zero_shot),
        threshold=threshold,
        coverage=100 * fmean((answer.confidence or 0) >= threshold for answer in held_out),
    )


def require_enough(examples: int, target: float | None) -> None:
    """Refuse a target that so few examples could not show, even if all were answered rightly."""
    if target is not None and examples < _answers_needed(1, target):
        raise InputError(
            f"{examples} labelled examples are too few to promise {_percent(target)} accuracy. It "
            f"takes at least {_answers_needed(1, target)} in --examples, if all are answered "
            f"rightly, and {_answers_needed((1 + target) / 2, target)} if "
            f"{_percent((1 + target) / 2)} are."
        )


def _threshold(answers: Sequence[Answer], target: float) -> float:
    require_enough(len(answers), target)
    ranked = sorted(answers, key=lambda answer: -(answer.confidence or 0))
    confidence = np.array([answer.confidence or 0 for answer in ranked])
    right = np.cumsum([bool(answer.correct) for answer in ranked])
    # No threshold can part equal confidences.
    sizes = np.flatnonzero(np.diff(confidence, append=-1)) + 1
    accuracy = {size: right[size - 1] / size for size in sizes.tolist()}
    lowest = {size: wilson_interval(share, size, _Z)[0] for size, share in accuracy.items()}
    if enough := [size for size, bound in lowest.items() if bound >= target]:
        return float(confidence[max(enough) - 1])

    size = max(lowest, key=lowest.__getitem__)
    found = (
        f"Left out in turn, the surest {size:,} are answered with {accuracy[size]:.0%} accuracy, "
        f"which supports a target of {math.floor(100 * lowest[size]) / 100}."
    )
    promising = [size for size, share in accuracy.items() if share > target and size >= 10]
    if not promising:
        raise InputError(
            f"The {len(answers):,} examples show no way to {_percent(target)} accuracy. "
            f"{found} Lower the target, or add examples or descriptions to the labels."
        )
    growth = min(_answers_needed(accuracy[size], target) / size for size in promising)
    raise InputError(
        f"{len(answers):,} labelled examples are too few to promise {_percent(target)} accuracy. "
        f"{found} About {math.ceil(growth * len(answers)):,} such examples would do."
    )


def _answers_needed(accuracy: float, target: float) -> int:
    """How many answers of this accuracy put Wilson's lower bound at the target."""
    return math.ceil(_Z**2 * target * (1 - target) / (accuracy - target) ** 2)


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
