"""`--adapt`: learning from the unlabelled texts themselves.

Texts that are alike should get the same label, so each moves towards the label whose mean text is
nearest. A label's mean is shrunk towards the mean of all texts, and a common label gets a bonus. So
a label with no cluster of its own takes little from the others, and lopsided labels stay lopsided.
"""

from typing import Self

import numpy as np

from zlavi import Beliefs, Evidence, Floats, Learner, Mask, safe_log, softmax

LEAST_ROWS = 30
# Things that are alike need not share a property, nor questions an answer.
_UNSUITED_KINDS = ("choice", "property")
_SHARPNESS = 2
_IMAGINARY_TEXTS = 3
_OWN_WEIGHT, _NEARNESS_WEIGHT, _SIZE_WEIGHT = 0.625, 18.75, 0.25


class Prototypes(Learner):
    """Learns from the rows that it revises."""

    def learn(self, examples: Evidence, right: Mask, unlabelled: Evidence) -> Self:
        """There is nothing to keep."""
        return self

    def revise(self, rows: Evidence) -> Beliefs:
        """Too few rows are left as they are."""
        unsuited = rows.independent or rows.question.kind in _UNSUITED_KINDS
        if unsuited or len(rows.embeddings) < LEAST_ROWS or not self.context.settings.adapt:
            return rows.beliefs
        refined = refine(safe_log(rows.beliefs.probabilities), rows.embeddings)
        return Beliefs(np.exp(refined), rows.beliefs.fit)


def refine(logits: Floats, embeddings: Floats) -> Floats:
    """Better log-probabilities for texts that share their labels."""
    points = embeddings - embeddings.mean(axis=0)
    lengths = (points**2).sum(axis=1, keepdims=True)
    shares = softmax(_SHARPNESS * logits)
    sums, sizes = shares.T @ points, shares.sum(axis=0) + _IMAGINARY_TEXTS
    # A text's own part in each mean is taken out, or it would only confirm itself.
    products = (points @ sums.T - shares * lengths) / sizes
    squares = ((sums**2).sum(axis=1) - (shares**2 * lengths).sum(axis=0)) / sizes**2
    nearness = (products - squares / 2) / max(lengths.mean(), 1e-6)
    evidence = _OWN_WEIGHT * logits + _NEARNESS_WEIGHT * nearness + _SIZE_WEIGHT * np.log(sizes)
    return safe_log(softmax(evidence))
