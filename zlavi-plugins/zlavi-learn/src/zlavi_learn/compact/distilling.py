"""Teaching a student from a solver's answers to unlabelled texts, and from any examples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from zlavi import Answer, Beliefs, Floats, Item, Mask, Row, Scheme, choose
from zlavi_learn.compact.regression import Table, balance, calibrate, regress
from zlavi_learn.compact.student import Bags, Student, beliefs_from, count_tokens, tf_idf
from zlavi_learn.compact.vocabulary import Vocabulary

FOLDS = 5
_EXAMPLE_WEIGHT = 3
"""In teaching, as a number of the teacher's answers."""
_TEACHERS_WORD = 10
"""In calibrating, what all of the teacher's answers are worth, as a number of examples."""


class Distilled(NamedTuple):
    """A student, and how it did on what it had not seen."""

    student: Student
    agreement: float
    """With the teacher, as a percentage."""
    held_out: list[Answer]
    """To the examples."""


@dataclass
class Distillery:
    """All that a student is made from."""

    vocabulary: Vocabulary
    texts: Sequence[str]
    examples: Sequence[Item]
    labels: Mapping[str, str]
    """With their descriptions. Each is one more example of itself."""
    teach: Callable[[Sequence[Item]], Beliefs]
    """The beliefs about `texts` of a teacher who has seen some examples."""
    independent: bool

    def distil(self, advance: Callable[[int], None]) -> Distilled:
        """Cross-validate, calibrate, then learn from everything."""
        beliefs = self.teach(self.examples)
        count = len(self.texts)
        outputs = self._held_out(beliefs, advance)
        offsets: Floats = np.zeros(outputs.shape[1])
        if not self.independent:
            offsets = balance(outputs[:count], beliefs.probabilities)
        outputs += offsets
        truth = np.vstack([beliefs.probabilities * beliefs.fit[:, None], self._marks])
        weights = np.where(np.arange(len(truth)) < count, _TEACHERS_WORD / count, 1)
        calibrated = calibrate(outputs, truth, weights, independent=self.independent)
        said = beliefs_from(calibrated(outputs), independent=self.independent)

        table = self._table(beliefs, np.ones(len(outputs), bool))
        student = Student(
            self.vocabulary.definition,
            self._idf,
            calibrated(table.slopes, shifted=False),
            calibrated(table.offsets + offsets),
        )
        asked = [Item(Row("", text, tuple(self.labels))) for text in self.texts]
        answers = list(map(self._answer, [*asked, *self.examples], *said))
        teachers = map(self._answer, asked, *beliefs)
        pairs = zip(answers[:count], teachers, strict=True)
        agreement = fmean(set(ours.chosen) == set(theirs.chosen) for ours, theirs in pairs)
        return Distilled(student, 100 * agreement, answers[count:])

    def _held_out(self, beliefs: Beliefs, advance: Callable[[int], None]) -> Floats:
        """For each text, then each example, the outputs of a student who never saw it."""
        random = np.random.default_rng(0)
        sizes = len(self.texts), len(self.examples)
        places = np.concatenate([random.permutation(size) % FOLDS for size in sizes])
        outputs = np.zeros((len(places), len(self.labels) + 1))
        for place in range(FOLDS):
            fold = places == place
            kept = list(compress(self.examples, ~fold[len(self.texts) :]))
            # A teacher who had seen an example would pass it on through the other texts.
            taught = self.teach(kept) if len(kept) < len(self.examples) else beliefs
            outputs[fold] = self._table(taught, ~fold)(self._features[np.flatnonzero(fold)])
            advance(1)
        return outputs

    def _table(self, beliefs: Beliefs, kept: Mask) -> Table:
        known = np.vstack([self._marks, np.eye(len(self.labels))])
        probabilities = np.vstack([beliefs.probabilities, known])
        fit: Floats = np.concatenate([beliefs.fit, known.max(axis=1)])
        sizes = len(self.texts), len(self.examples), len(self.labels)
        weights = np.repeat([1, _EXAMPLE_WEIGHT, 1], sizes)
        rows = np.flatnonzero(np.append(kept, np.ones(len(self.labels))))
        targets = Beliefs(probabilities[rows], fit[rows])
        return regress(self._features[rows], self.vocabulary.vectors, targets, weights[rows])

    def _answer(self, item: Item, probabilities: Floats, fit: float) -> Answer:
        """As the solver would decide."""
        fused = probabilities.tolist()
        chosen = choose(item.row, fused, Scheme(), independent=self.independent)
        return Answer(
            item.row,
            item.gold,
            chosen=chosen,
            fused=fused,
            fit=float(fit),
            independent=self.independent,
            none_applies=not chosen,
        )

    @cached_property
    def _marks(self) -> Mask:
        marks = np.zeros((len(self.examples), len(self.labels)), bool)
        for row, example in zip(marks, self.examples, strict=True):
            row[list(example.gold.right if example.gold else ())] = True
        return marks

    @cached_property
    def _counts(self) -> Bags:
        texts = [*self.texts, *(example.row.text for example in self.examples)]
        texts += [f"{name} {about}" for name, about in self.labels.items()]
        return count_tokens(self.vocabulary.tokenizer, texts)

    @cached_property
    def _idf(self) -> Floats:
        texts = len(self._counts.bounds) - 1
        frequencies = np.bincount(self._counts.tokens, minlength=len(self.vocabulary.vectors))
        return np.asarray(1 + np.log((1 + texts) / (1 + frequencies)), np.float32)

    @cached_property
    def _features(self) -> csr_array:
        bags = tf_idf(self._counts, self._idf)
        return csr_array(tuple(bags), shape=(len(bags.bounds) - 1, len(self._idf)))
