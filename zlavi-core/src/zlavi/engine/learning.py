"""The step between fusing and deciding: a learner revises each set of labels on its own."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from more_itertools import constrained_batches

from zlavi.components.learner import Learner
from zlavi.data.arrays import Mask
from zlavi.data.beliefs import Beliefs, Evidence
from zlavi.engine.batches import Batch

BLOCK_ROWS = 16_384
"""How many rows inform each other under `--adapt`, so that memory stays flat."""

Place = tuple[Batch, int]


@dataclass
class Teaching:
    """A learner and its examples."""

    learner: Learner
    examples: Sequence[Batch]
    adapt: bool
    _taught: dict[Hashable, Learner] = field(default_factory=dict)

    def revised(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, with new beliefs. Their raw scores stay as they are."""
        examples = _by_labels(self.examples)
        block_rows = BLOCK_ROWS if self.adapt else 1
        for block in constrained_batches(batches, block_rows, strict=False):
            for labels, places in _by_labels(block).items():
                if self.adapt or labels in examples:
                    rows = _evidence(places)
                    learner = self._learner_of(labels, examples.get(labels, []), rows)
                    _put(places, learner.revise(rows))
            yield from block

    def _learner_of(self, labels: Hashable, examples: list[Place], rows: Evidence) -> Learner:
        if self.adapt or labels not in self._taught:
            labelled = _evidence(examples) if examples else _without_rows(rows)
            unlabelled = rows if self.adapt else _without_rows(rows)
            right = _right(examples, len(rows.question.options))
            learner = self.learner.learn(labelled, right, unlabelled)
            if self.adapt:
                return learner
            self._taught[labels] = learner
        return self._taught[labels]


def _by_labels(batches: Iterable[Batch]) -> dict[Hashable, list[Place]]:
    groups = defaultdict(list)
    for batch in batches:
        for index, item in enumerate(batch.asked):
            row = item.row
            groups[row.options, row.descriptions, row.word, row.attribute].append((batch, index))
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


def _without_rows(rows: Evidence) -> Evidence:
    beliefs = Beliefs(rows.beliefs.probabilities[:0], rows.beliefs.fit[:0])
    return rows._replace(beliefs=beliefs, embeddings=rows.embeddings[:0])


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
