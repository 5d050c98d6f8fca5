"""The step between fusing and deciding: a learner revises each set of labels on its own."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from more_itertools import constrained_batches

from zlavi.components.fuser import Fuser
from zlavi.components.learner import Learner
from zlavi.data.answers import Answer
from zlavi.data.arrays import Mask
from zlavi.data.beliefs import Beliefs, Evidence
from zlavi.data.questions import Row
from zlavi.data.results import Validation
from zlavi.data.settings import Settings
from zlavi.engine.batches import Batch, beliefs_of
from zlavi.engine.decide import decide
from zlavi.engine.promise import validate

BLOCK_ROWS = 16_384
"""How many rows inform each other under `--adapt`, so that memory stays flat."""

Place = tuple[Batch, int]


@dataclass
class Teaching:
    """A learner, its examples, and what has come of them so far."""

    settings: Settings
    learner: Learner | None = None
    examples: Sequence[Batch] = ()
    zero_shot: Fuser | None = None
    """The fuser before any fitting, to measure the gain by."""
    taught: dict[Hashable, Learner] = field(default_factory=dict)
    """By `labels_of` their rows."""
    validation: Validation | None = None

    @property
    def abstain_below(self) -> float:
        """The user's threshold, or that of their target if it is higher."""
        return max(self.settings.abstain_below, self.validation.threshold if self.validation else 0)

    def revised(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, with new beliefs. Their raw scores stay as they are."""
        adapts = self.settings.adapt and self.learner is not None
        if not adapts:
            self.study({})
        for block in constrained_batches(batches, BLOCK_ROWS if adapts else 1, strict=False):
            groups = _by_labels(block) if adapts or self.taught else {}
            rows = {labels: _evidence(places) for labels, places in groups.items()}
            if adapts:
                self.study(rows)
            for labels in rows.keys() & self.taught.keys():
                _put(groups[labels], self.taught[labels].revise(rows[labels]))
            yield from block

    def study(self, unlabelled: Mapping[Hashable, Evidence]) -> None:
        """Learn each set of labels afresh. The first time, also cross-validate."""
        held_out = [replace(batch, beliefs=_copy(batch.beliefs)) for batch in self.examples]
        if self.learner:
            self.taught = {}
            examples = _by_labels(self.examples)
            copies = _by_labels(held_out)
            for labels in examples.keys() | unlabelled.keys():
                places = examples.get(labels, [])
                labelled = _evidence(places) if places else unlabelled[labels].take(slice(0))
                right = _right(places, len(labelled.question.options))
                lesson = labelled, right, unlabelled.get(labels, labelled.take(slice(0)))
                self.taught[labels] = self.learner.learn(*lesson)
                if places and not self.validation:
                    _put(copies[labels], self.taught[labels].cross_validate(*lesson))
        if self.zero_shot and held_out and not self.validation:
            before = [
                replace(batch, beliefs=beliefs_of(batch.scored.scores, self.zero_shot))
                for batch in self.examples
            ]
            target = self.settings.target_accuracy
            self.validation = validate(_answers(held_out), _answers(before), target)


def labels_of(row: Row) -> Hashable:
    """What rows must share to learn from each other."""
    return row.options, row.descriptions, row.word, row.attribute


def unlabelled_in(batches: Iterable[Batch]) -> dict[Hashable, Evidence]:
    """The rows of each set of labels, without their gold."""
    return {labels: _evidence(places) for labels, places in _by_labels(batches).items()}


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


def _copy(beliefs: Beliefs) -> Beliefs:
    return Beliefs(beliefs.probabilities.copy(), beliefs.fit.copy())


def _answers(batches: Iterable[Batch]) -> list[Answer]:
    return [
        answer
        for batch in batches
        for answer in decide(batch.items, batch.scored.scores, batch.beliefs, {}, abstain_below=0)
    ]
