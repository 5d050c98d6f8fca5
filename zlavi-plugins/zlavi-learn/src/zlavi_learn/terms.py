"""What a label's examples, and the unlabelled texts, say for it.

Every term is an affine map from a text's embedding to a logit for each label: a matrix whose last
row holds the offsets. So all that is learnt adds up to one such matrix, and no example is kept.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from zlavi import Floats, Mask, safe_log, sigmoid, softmax


class Weight(NamedTuple):
    """A weight that moves from `few` to `many` as each label gets more examples."""

    few: float
    many: float
    halfway: float

    def at(self, examples: float) -> float:
        """Its value with this many examples for each label."""
        return self.few + (self.many - self.few) * examples / (examples + self.halfway)


# All constants were chosen on the tuning sets, as one recipe for all of them.
_ZERO_SHOT = Weight(0.9, 0.63, 8)
_CORRECTION = Weight(3.5, 2.6, 8)
_NEARNESS = Weight(5.4, 21, 8)
_BALANCE = Weight(0.03, 0.4, 8)
_CROWDING = 0.37
"""With more labels than eight, nearness counts for more and the zero-shot answer for less."""
_UNTAUGHT = 0.08
"""The nearness that a label with no example is granted, if the others have many."""
_RIDGE = 0.5
_LABEL_LENGTH, _LABEL_WORTH = 0.6, 3.5
_SMOOTHING = 0.02

_BEFORE_ADAPTING = Weight(0.45, 0.9, 7)
_CLUSTER = Weight(20, 10, 7)
_CLUSTER_SIZE = 0.3
_ROUND_SHARPNESS = (2, 2)
_HALF_ADAPTED_ROWS = 15

_ALONE_ZERO_SHOT, _ALONE_CORRECTION, _ALONE_NEARNESS, _ALONE_BALANCE = 0.9, 10.0, 4.0, 0.4


class Linear(NamedTuple):
    """Logits as a share of the zero-shot ones, plus an affine map of the embedding."""

    zero_shot: float
    matrix: Floats

    def logits(self, rows: "Rows") -> Floats:
        """Rows by labels."""
        learnt: Floats = rows.points @ self.matrix[:-1] + self.matrix[-1]
        return self.zero_shot * rows.logits + learnt

    @classmethod
    def sum(cls, terms: "list[Linear]", factors: Floats) -> Self:
        """The weighted sum of some terms."""
        shares, matrices = zip(*terms, strict=True)
        return cls(float(factors @ shares), np.tensordot(factors, matrices, 1).astype(np.float32))


@dataclass
class Rows:
    """Some texts' embeddings and zero-shot probabilities."""

    points: Floats
    probabilities: Floats
    independent: bool

    def __len__(self) -> int:
        """The number of texts."""
        return len(self.points)

    def __getitem__(self, chosen: Mask) -> "Rows":
        """Some of the texts."""
        return Rows(self.points[chosen], self.probabilities[chosen], self.independent)

    def __add__(self, more: "Rows") -> "Rows":
        """These texts, then some more."""
        points = np.vstack([self.points, more.points])
        return Rows(points, np.vstack([self.probabilities, more.probabilities]), self.independent)

    @cached_property
    def logits(self) -> Floats:
        """The zero-shot logits, bounded so that examples can overturn any of them."""
        floor = _SMOOTHING / self.probabilities.shape[1]
        logits: Floats = np.log(self.probabilities + floor)
        return logits - np.log(1 - self.probabilities + floor) if self.independent else logits

    def expected(self, among: Mask) -> Floats:
        """The zero-shot probabilities, given that the right label is one of these."""
        if self.independent:
            return self.probabilities
        return softmax(np.where(among, self.logits, -np.inf))


def from_examples(examples: Rows, right: Floats, labels: Floats, trust: float) -> list[Linear]:
    """Four terms: the zero-shot answer, its corrections, nearness, and each label's balance.

    `labels` holds the direction of each label's own text, and `trust` the chance that those texts
    mean anything. A label with no example is neither favoured nor held back.
    """
    counts = right.sum(axis=0)
    expected = examples.expected(among=counts > 0)
    uninformed = right.mean() if examples.independent else (counts > 0) / np.count_nonzero(counts)
    expected = trust * expected + (1 - trust) * uninformed

    # Two imaginary examples keep the centre and the spread sensible when there are very few.
    centre = examples.points.sum(axis=0) / (len(examples) + 2)
    points = examples.points - centre
    spread = ((points**2).sum() + 2) / (len(examples) + 2)
    correction = _ridge(points, right - expected, _RIDGE * spread)
    means = _means(right.T @ points, counts, trust * labels)
    granted = _UNTAUGHT * trust * (counts == 0) * (1 - 1 / counts[counts > 0].min())
    terms = [
        _affine(correction, 0, centre),
        _affine(means.T / spread, granted - (means**2).sum(axis=1) / 2 / spread, centre),
        _affine(0 * correction, np.log((counts + 1) / (expected.sum(axis=0) + 1)), centre),
    ]
    if examples.independent:
        weights = [_ALONE_CORRECTION, _ALONE_NEARNESS, _ALONE_BALANCE]
        rate = (counts.sum() + 1) / (right.size + 2)
        base_rate = _affine(0 * correction, np.log(rate / (1 - rate)), centre)
        share = trust * _ALONE_ZERO_SHOT
        first = [Linear(share, 0 * base_rate), Linear(0, (1 - share) * base_rate)]
    else:
        each = len(examples) / np.count_nonzero(counts)
        crowding = (min(len(labels), 150) / 8) ** _CROWDING
        nearness = trust * _NEARNESS.at(each) + (1 - trust) * _NEARNESS.many
        weights = [_CORRECTION.at(each), nearness * crowding, _BALANCE.at(each)]
        first = [Linear(trust * _ZERO_SHOT.at(each) / crowding, 0 * terms[0])]
    return first + [Linear(0, weight * term) for weight, term in zip(weights, terms, strict=True)]


class Clusters(NamedTuple):
    """What unlabelled texts add to a model."""

    terms: list[Linear]
    own: list[Floats]
    """Each term's logits for those very texts, without each text's own part in the means."""


def from_unlabelled(
    model: Linear, unlabelled: Rows, examples: Rows, right: Floats, labels: Floats, spare: Mask
) -> Clusters:
    """Two terms: the model so far, and nearness to the mean of the texts that it gives each label.

    A common label gets a bonus, so that lopsided labels stay lopsided. The `spare` labels, which
    are catch-alls with no example, keep their zero-shot share of all the texts.
    """
    each = len(examples) / len(labels)
    reliance = len(unlabelled) / (len(unlabelled) + _HALF_ADAPTED_ROWS)
    kept = 1 - reliance + reliance * _BEFORE_ADAPTING.at(each)

    points = np.vstack([unlabelled.points, examples.points])
    centre = points.mean(axis=0)
    points = points - centre
    lengths = (points**2).sum(axis=1, keepdims=True)
    nearness = reliance * _CLUSTER.at(each) / max(float(lengths.mean()), 1e-3)

    before = logits = model.logits(unlabelled)
    for sharpness in _ROUND_SHARPNESS:
        shares = np.vstack([softmax(sharpness * logits), right]).astype(points.dtype)
        sizes = shares.sum(axis=0)
        means = _means(shares.T @ points, sizes, labels)
        bonus = reliance * _CLUSTER_SIZE * safe_log(sizes + _LABEL_WORTH)
        offsets = bonus - nearness * (means**2).sum(axis=1) / 2
        cluster = Linear(0, _affine(nearness * means.T, offsets, centre))
        # Left in, a text's own part would only confirm its first answer.
        own_part = nearness * shares * lengths / (sizes + _LABEL_WORTH)
        own = cluster.logits(unlabelled) - own_part[: len(unlabelled)]
        lift = spare * _lift(kept * before + own, spare, unlabelled.probabilities)
        cluster.matrix[-1] += lift
        own = own + lift
        logits = kept * before + own
    return Clusters([Linear.sum([model], np.array([kept])), cluster], [kept * before, own])


def _lift(logits: Floats, spare: Mask, before: Floats) -> float:
    """What to add to some labels' logits, to give them the share that they had before."""
    if not spare.any():
        return 0
    from scipy.optimize import brentq
    from scipy.special import logsumexp

    odds = logsumexp(logits[:, spare], axis=1) - logsumexp(logits[:, ~spare], axis=1)
    share = np.clip(before[:, spare].sum(axis=1).mean(), 1e-6, 1 - 1e-6)
    reach = np.abs(odds).max() + 20
    lift: float = brentq(lambda lift: sigmoid(odds + lift).mean() - share, -reach, reach)
    wins = np.count_nonzero(spare[before.argmax(axis=1)])
    if not wins or np.count_nonzero(~spare) == 1:
        return lift
    # Against several labels that grow surer, the same share would win fewer texts.
    behind = logits[:, ~spare].max(axis=1) - logits[:, spare].max(axis=1)
    return max(lift, float(np.sort(behind)[wins - 1]) + 1e-3)


def _means(sums: Floats, counts: Floats, labels: Floats) -> Floats:
    """Each label's mean text, as if its own text were a few more examples."""
    imagined = _LABEL_WORTH * _LABEL_LENGTH * labels
    means: Floats = (sums + imagined) / (counts[:, None] + _LABEL_WORTH)
    return means


def _ridge(points: Floats, targets: Floats, penalty: float) -> Floats:
    """Ridge regression, through whichever of its two linear systems is smaller."""
    rows, size = points.shape
    if rows < size:
        return points.T @ np.linalg.solve(points @ points.T + penalty * np.eye(rows), targets)
    return np.linalg.solve(points.T @ points + penalty * np.eye(size), points.T @ targets)


def _affine(slopes: Floats, offsets: Floats | float, centre: Floats) -> Floats:
    """A map of centred embeddings, as one of the embeddings themselves."""
    return np.vstack([slopes, offsets - centre @ slopes]).astype(np.float32)
