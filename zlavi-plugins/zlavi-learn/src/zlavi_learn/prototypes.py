"""The default learner: the zero-shot answer, corrected by examples and by unlabelled texts."""

from functools import cached_property
from typing import Self

import numpy as np

import zlavi
from zlavi import Beliefs, Evidence, Floats, Mask, Question
from zlavi_learn import names
from zlavi_learn.familiarity import closeness, familiarity
from zlavi_learn.fitting import Course
from zlavi_learn.terms import Linear, Rows

LEAST_UNLABELLED = 30
# Things that are alike need not share a property, nor questions an answer.
_UNSUITED_KINDS = ("choice", "property")
_DOUBTFUL_FIT = 0.8
"""An example with less shows that the labels' names do not tell all that fits them."""


class Prototypes(zlavi.Learner):
    """Moves each text towards the label whose examples, and likely texts, it is nearest."""

    def learn(self, examples: Evidence, right: Mask, unlabelled: Evidence) -> Self:
        """A copy that holds one linear model, or nothing if there is nothing to learn from."""
        question, independent = examples.question, examples.independent
        if independent or len(unlabelled.embeddings) < LEAST_UNLABELLED:
            unlabelled = unlabelled.take(slice(0))
        if question.kind in _UNSUITED_KINDS:
            return self.holding({})
        if independent and right.size and (right.all() or not right.any()):
            self.context.progress.notice_once(
                "The examples teach nothing: a label needs some rows with it and some without."
            )
            return self.holding({})
        # Where one label is always given, a row with none has nothing to teach.
        usable = (right.sum(axis=1) > 0) | independent
        taught, marks = examples.take(usable), right[usable]
        if not (len(marks) or len(unlabelled.embeddings)):
            return self.holding({})

        # An embedder may leave columns empty, as for a language that none of the texts is in.
        seen = np.asarray(taught.embeddings.any(axis=0) | unlabelled.embeddings.any(axis=0))
        spare = _spare(question, marks, independent=independent)
        fitted = Course(
            _rows(taught, seen),
            marks,
            _rows(unlabelled, seen),
            names.directions(question, self.context.embedder, len(seen))[:, seen],
            coded=names.are_codes(question),
            spare=spare,
        ).fit()
        arrays = {
            "seen": seen,
            "zero_shot": np.array(fitted.model.zero_shot),
            "matrix": fitted.model.matrix,
            "kept": spare & (len(unlabelled.embeddings) == 0),
        }
        held_out = Beliefs(examples.beliefs.probabilities.copy(), examples.beliefs.fit.copy())
        if not independent and (taught.beliefs.fit < _DOUBTFUL_FIT).any():
            means, near = closeness(taught.embeddings, marks)
            arrays |= {"means": means, "usual_closeness": np.array(np.median(near))}
            known = familiarity(near, arrays["usual_closeness"])
            held_out.fit[usable] = np.maximum(taught.beliefs.fit, known)
        learnt = self.holding(arrays)
        if fitted.held_out is not None:
            held_out.probabilities[usable] = learnt._probabilities(fitted.held_out, taught)
        elif marks.any():
            self.context.progress.notice_once(
                "No example can be left out until a label has two, so the cross-validated "
                "accuracy is the zero-shot one."
            )
        vars(learnt).update(_held_out=held_out, _own=(unlabelled, fitted.own))
        return learnt

    def revise(self, rows: Evidence) -> Beliefs:
        """A text that is unlike the examples keeps its doubt that any label fits."""
        arrays = self.arrays
        if not arrays:
            return rows.beliefs
        if (size := rows.embeddings.shape[1]) != len(arrays["seen"]):
            raise zlavi.InputError(
                f"The learner was taught on embeddings of size {len(arrays['seen'])}, but "
                f"the scorer now gives {size}. Teach it again."
            )
        unlabelled, logits = self._own
        if rows is not unlabelled:
            model = Linear(float(arrays["zero_shot"]), arrays["matrix"])
            logits = model.logits(_rows(rows, arrays["seen"]))
        fit = rows.beliefs.fit
        if "means" in arrays:
            near = (rows.embeddings @ arrays["means"].T).max(axis=1)
            fit = np.maximum(fit, familiarity(near, arrays["usual_closeness"]))
        return Beliefs(self._probabilities(logits, rows), fit)

    def cross_validate(self, examples: Evidence, right: Mask, unlabelled: Evidence) -> Beliefs:
        """Learning has done so already, to weigh its terms."""
        return self._held_out or examples.beliefs

    @cached_property
    def _held_out(self) -> Beliefs | None:
        return None

    @cached_property
    def _own(self) -> tuple[Evidence | None, Floats]:
        """The unlabelled rows that it learnt from, and their logits."""
        return None, np.zeros(0)

    def _probabilities(self, logits: Floats, rows: Evidence) -> Floats:
        """A text with nothing in the columns that were seen keeps its zero-shot answer."""
        logits, kept = logits.astype(float), self.arrays["kept"]
        before = rows.beliefs.probabilities
        if rows.independent:
            after = zlavi.sigmoid(logits)
        else:
            rest = before[:, ~kept].sum(axis=1, keepdims=True)
            after = rest * zlavi.softmax(np.where(kept, -np.inf, logits))
        foreign = ~rows.embeddings[:, self.arrays["seen"]].any(axis=1, keepdims=True)
        return np.where(kept | foreign, before, after)


def _rows(evidence: Evidence, columns: Mask) -> Rows:
    points = evidence.embeddings[:, columns].astype(np.float32, copy=False)
    return Rows(points, evidence.beliefs.probabilities, evidence.independent)


def _spare(question: Question, right: Mask, *, independent: bool) -> Mask:
    """The labels that keep their zero-shot share, since nothing says where they lie."""
    untaught: Mask = right.sum(axis=0) == 0
    spare = untaught if independent else untaught & names.catch_all(question)
    return spare & ~spare.all()
