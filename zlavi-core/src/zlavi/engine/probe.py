"""Fixed questions that show how widely an unfamiliar scorer spreads its scores."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from zlavi.data.questions import Question, Row
from zlavi.data.scores import checked_scores

_TOPICS = ("food", "sport", "weather", "money", "health", "travel", "music", "computers")
_TEXTS = (
    "The bakery sells warm bread and apple pie every morning.",
    "She scored twice in the second half and won the cup.",
    "Heavy rain and strong winds are expected overnight.",
    "The bank raised its interest rate on savings again.",
    "The doctor said the fever should pass within a week.",
    "We missed our flight and had to book a hotel.",
    "The band opened with a slow song on the piano.",
    "My laptop crashes whenever I install an update.",
)


def measure_spread(
    name: str, score: Callable[[list[Question]], Sequence[ArrayLike]]
) -> float | None:
    """The standard deviation of a scorer's scores among options, or None if it has no opinion."""
    questions = [Question.plain(Row("probe", text, _TOPICS)) for text in _TEXTS]
    widths = [len(_TOPICS)] * len(questions)
    rows = checked_scores(name, ["probe"] * len(widths), widths, score(questions))
    variances = [np.nanvar(row) for row in rows if not np.isnan(row).all()]
    return float(np.sqrt(np.mean(variances))) if any(variances) else None
