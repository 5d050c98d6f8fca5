"""The student as a task, a scorer and a fuser, so that it runs in an ordinary solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import zlavi
from zlavi import Beliefs, Floats, Question, Scores
from zlavi_learn import archive
from zlavi_learn.compact.student import MOST_CHARACTERS, Student


class Unworded(zlavi.Task):
    """Leaves every view empty, which costs nothing however many labels there are."""

    def question(self, row: zlavi.Row) -> Question:
        """Only the text and its options."""
        return Question(row.id, "topic", row.text, row.options, (), (), (), (), ())


@dataclass
class CompactScorer(zlavi.Scorer):
    """Scores each label with the student's chance that it is right."""

    path: Path
    """A file from `zlavi learn --compact`."""

    caches_itself = True  # Looking a text up would take longer than scoring it.

    @cached_property
    def card(self) -> zlavi.Card:
        """It is one table."""
        _, student = self._loaded
        return zlavi.Card(scale="probability", model="compact", parameters=student.table.size)

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        """A row's scores add up to the chance that any label fits, unless it can have several."""
        labels, student = self._loaded
        if strange := [one.id for one in questions if one.options != labels]:
            raise zlavi.InputError(f"Row {strange[0]} has other options than {self.path} learnt.")
        texts = [question.text for question in questions]
        if cut := sum(len(text) > MOST_CHARACTERS for text in texts):
            self.context.counts["cut texts"] += cut
        independent = self.context.settings.multi_label or len(labels) == 1
        probabilities, fit = student.beliefs(texts, independent=independent)
        return list(probabilities * fit[:, None])

    @cached_property
    def _loaded(self) -> tuple[tuple[str, ...], Student]:
        header, arrays = archive.read(self.path)
        with archive.reading(self.path):
            return tuple(header.labels), Student.of(arrays, len(header.labels))


class DirectFuser(zlavi.Fuser):
    """Takes scores that are calibrated chances at their word."""

    calibrated = True

    def fuse(self, scores: Scores) -> Floats:
        """Each option's share of its row's chances."""
        return scores.softmax(zlavi.safe_log(self._chances(scores)))

    def beliefs(self, scores: Scores) -> Beliefs:
        """What the chances leave over is the chance that no option is right."""
        chances, independent = self._chances(scores), scores.independent
        probabilities = np.where(independent[:, None], chances, self.fuse(scores))
        return Beliefs(probabilities, np.where(independent, 1, chances.sum(axis=1).clip(0, 1)))

    def _chances(self, scores: Scores) -> Floats:
        mean = np.mean([scores.filled(name) for name in scores.cards], axis=0)
        return np.where(scores.options, mean.clip(0, 1), 0)
