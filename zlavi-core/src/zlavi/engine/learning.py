"""The step between fusing and deciding: a learner revises each set of labels on its own."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from more_itertools import constrained_batches
from msgspec import structs

from zlavi.components.fuser import Fuser
from zlavi.components.learner import Learner
from zlavi.data.answers import Answer
from zlavi.data.arrays import Mask
from zlavi.data.beliefs import Beliefs, Evidence
from zlavi.data.errors import InputError
from zlavi.data.questions import Item, Row
from zlavi.data.results import Result, Validation
from zlavi.data.settings import Settings
from zlavi.engine.batches import Batch, Job, beliefs_of
from zlavi.engine.decide import decide
from zlavi.engine.lesson import Lesson
from zlavi.engine.promise import require_enough, validate
from zlavi.engine.reading import read_labels
from zlavi.engine.scoring import Scoring

BLOCK_ROWS = 16_384
"""How many rows inform each other under `--adapt`, so that memory stays flat."""

Place = tuple[Batch, int]


@dataclass
class Teaching:
    """What stands between scores and answers: a fuser, and a learner with its examples."""

    settings: Settings
    fuser: Fuser
    zero_shot: Fuser
    """The fuser before any fitting, to measure the gain by."""
    lock: AbstractContextManager[object]
    """The pipeline's, since a learner may embed its labels."""
    learner: Learner | None = None
    """It is None if there is nothing more to learn."""
    examples: Sequence[Batch] = ()
    taught: dict[Hashable, Learner] = field(default_factory=dict)
    """By `labels_of` their rows."""
    validation: Validation | None = None

    @classmethod
    def from_examples(cls, scoring: Scoring, zero_shot: Fuser, examples: list[Item]) -> Self:
        """Without embeddings, examples can still fit the fuser."""
        context = scoring.pipeline.context
        settings = context.settings
        require_enough(len(examples), settings.target_accuracy)
        fuser = scoring.fitted(zero_shot, examples)
        teaching = cls(settings, fuser, zero_shot, scoring.pipeline.lock)
        if settings.adapt or (examples and context.embedder):
            teaching.learner = scoring.registry.build("learner", settings.learner, Learner, context)
        if examples:
            teaching.examples = list(scoring.batches(examples, teaching.job()))
        return teaching

    @classmethod
    def from_lesson(cls, scoring: Scoring, zero_shot: Fuser, lesson: Lesson) -> Self:
        """The lesson's fuser and learner join the solver that uses them."""
        context = scoring.pipeline.context
        threshold = lesson.validation.threshold if lesson.validation else 0
        abstain_below = max(context.settings.abstain_below, threshold)
        settings = structs.replace(context.settings, abstain_below=abstain_below)
        fuser = (lesson.fuser or zero_shot).within(context, settings.fuser)
        teaching = cls(settings, fuser, zero_shot, scoring.pipeline.lock)
        if lesson.learner:
            labels = read_labels(lesson.labels)
            row = Row("", "", labels.names, labels.descriptions)
            teaching.taught[labels_of(row)] = lesson.learner.within(context, settings.learner)
        return teaching

    @property
    def learns(self) -> bool:
        """Whether a learner revises any rows."""
        return bool(self.learner or self.taught)

    def job(self, *, explain: bool = False) -> Job:
        """What it needs of each batch."""
        return Job([], self.fuser, self.settings.on_demand, explain=explain, embed=self.learns)

    def revised(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, with new beliefs. Their raw scores stay as they are."""
        adapts = self.settings.adapt and self.learner is not None
        if not adapts:
            self.study([])
        for block in constrained_batches(batches, BLOCK_ROWS if adapts else 1, strict=False):
            groups = _by_labels(block) if self.learns else {}
            rows = {labels: _evidence(places) for labels, places in groups.items()}
            if adapts:
                self._study(rows)
            if not self.learner and (strange := rows.keys() - self.taught.keys()):
                batch, index = groups[strange.pop()][0]
                raise InputError(
                    f"Row {batch.asked[index].row.id} has choices, a word or a property of its "
                    "own, but a classifier knows only its labels. Ignore the column, as with "
                    "--column choices=."
                )
            for labels in rows.keys() & self.taught.keys():
                _put(groups[labels], self.taught[labels].revise(rows[labels]))
            yield from block

    def study(self, unlabelled: Iterable[Batch]) -> None:
        """Learn each set of labels afresh. The first time, also cross-validate."""
        self._study({key: _evidence(places) for key, places in _by_labels(unlabelled).items()})

    def answers(self, batch: Batch) -> list[Answer]:
        """Decide, and abstain as the settings or the target require."""
        return _answers([batch], self._abstain_below)

    def recorded_in(self, result: Result) -> Result:
        """The threshold is recorded as a setting, so that fusing the run again abstains alike."""
        settings = structs.replace(result.config.settings, abstain_below=self._abstain_below)
        config = structs.replace(result.config, settings=settings)
        return structs.replace(result, config=config, validation=self.validation)

    @property
    def _abstain_below(self) -> float:
        return max(self.settings.abstain_below, self.validation.threshold if self.validation else 0)

    def _study(self, unlabelled: Mapping[Hashable, Evidence]) -> None:
        held_out = [replace(batch, beliefs=deepcopy(batch.beliefs)) for batch in self.examples]
        if self.learner:
            self.taught, examples = {}, _by_labels(held_out)
            for labels in examples.keys() | unlabelled.keys():
                places = examples.get(labels, [])
                labelled = _evidence(places) if places else unlabelled[labels].take(slice(0))
                right = _right(places, len(labelled.question.options))
                material = labelled, right, unlabelled.get(labels, labelled.take(slice(0)))
                with self.lock:
                    self.taught[labels] = self.learner.learn(*material)
                    if places and not self.validation:
                        _put(places, self.taught[labels].cross_validate(*material))
        if held_out and not self.validation:
            before = [
                replace(batch, beliefs=beliefs_of(batch.scored.scores, self.zero_shot))
                for batch in self.examples
            ]
            target = self.settings.target_accuracy
            self.validation = validate(_answers(held_out), _answers(before), target)


def labels_of(row: Row) -> Hashable:
    """What rows must share to learn from each other."""
    return row.options, row.descriptions, row.word, row.attribute


def _by_labels(batches: Iterable[Batch]) -> dict[Hashable, list[Place]]:
    groups = defaultdict(list)
    for batch in batches:
        for index, item in enumerate(batch.asked):
            groups[labels_of(item.row)].append((batch, index))
    return dict(groups)


def _evidence(places: list[Place]) -> Evidence:
    first, first_index = places[0]
    question = first.questions[first_index]
    width = len(question.options)
    beliefs = Beliefs(
        np.array([batch.beliefs.probabilities[index, :width] for batch, index in places]),
        np.array([batch.beliefs.fit[index] for batch, index in places]),
    )
    embeddings = np.array([batch.scored.embeddings[index] for batch, index in places])
    independent = bool(first.scored.scores.independent[first_index])
    return Evidence(question, independent, beliefs, embeddings)


def _right(places: list[Place], width: int) -> Mask:
    right = np.zeros((len(places), width), bool)
    for marks, (batch, index) in zip(right, places, strict=True):
        if gold := batch.asked[index].gold:
            marks[list(gold.right)] = True
    return right


def _put(places: list[Place], beliefs: Beliefs) -> None:
    for (batch, index), probabilities, fit in zip(places, *beliefs, strict=True):
        batch.beliefs.probabilities[index, : len(probabilities)] = probabilities
        batch.beliefs.fit[index] = fit


def _answers(batches: Iterable[Batch], abstain_below: float = 0) -> list[Answer]:
    answers: list[Answer] = []
    for batch in batches:
        scored = batch.scored
        answers += decide(batch.items, scored.scores, batch.beliefs, scored.imagined, abstain_below)
    return answers
