"""From the tuning sets' raw scores to the fuser's weights and the stages' reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
from zlavi.fusion.calibrated import CalibratedFuser
from zlavi.fusion.constants import WEIGHTED_ROLES, Constants, Recipe, recipe_key
from zlavi.fusion.logit import fit_weights

import zlavi
from tuning_scores import Scored
from zlavi.data.scores import SHORTLIST
from zlavi.engine.cascade import stage_order

# In standard deviations of the change that a role makes. Costly roles stop sooner.
_DEVIATIONS = {"vision-text": 2.5, "pictures": 2.0, "entailment": 1.0, "completion": 1.0}
# A property's text is a word or two, so asking costs little.
_LEAST_DEVIATIONS = {"property": 2.5}
# In nats for each row. A costly role that gains less is not worth asking.
_LEAST_GAIN = 0.02
# Vision that gains less than that only breaks near ties.
_UNPROVEN_FACTOR = 1 / 3
# In points of accuracy, against the sentence encoder alone.
_MOST_HARM = 1.9

DEFAULT_ROLES = ("similarity", "vision-text", "pictures")
Weights = dict[zlavi.Role, float]


@dataclass
class TrialFuser(CalibratedFuser):
    """The calibrated fuser with other constants than the shipped ones."""

    trial: Constants | None = None

    @property
    def constants(self) -> Constants:
        """The constants on trial."""
        return self.trial


class _Rows(NamedTuple):
    signals: zlavi.Floats
    voted: zlavi.Mask
    options: zlavi.Mask
    right: zlavi.Indices

    def scored_by(self, roles: Sequence[zlavi.Role]) -> "_Rows":
        columns = [WEIGHTED_ROLES.index(role) for role in roles]
        kept = self.voted[:, columns].all(axis=1)
        return _Rows(*(array[kept] for array in self))

    def of(self, roles: Sequence[zlavi.Role]) -> zlavi.Floats:
        return self.signals[..., [WEIGHTED_ROLES.index(role) for role in roles]]

    def fit(self, signals: zlavi.Floats) -> zlavi.Floats:
        return fit_weights(signals, self.options, self.right, np.zeros(signals.shape[-1]), 0.1)

    def logs(self, weights: Weights) -> zlavi.Floats:
        logits = self.of(list(weights)) @ np.array(list(weights.values()))
        return zlavi.safe_log(zlavi.softmax(np.where(self.options, logits, -np.inf)))

    def accuracy(self, weights: Weights) -> float:
        return 100 * (self.logs(weights).argmax(axis=1) == self.right).mean()

    def loss(self, weights: Weights) -> float:
        return -self.logs(weights)[np.arange(len(self.right)), self.right].mean()


def fit_recipes(
    kind: str, sets: Sequence[Scored], spreads: dict[str, float], roles: Sequence[zlavi.Role]
) -> dict[str, Recipe]:
    """A recipe for every combination of the roles."""
    fuser = TrialFuser(trial=Constants({}, spreads, 0))
    rows = _pooled(sets, fuser)
    restraint = _restraint(rows, [_pooled([one], fuser) for one in sets])
    subsets = [some for size in range(len(roles)) for some in combinations(roles, size + 1)]
    weights = {frozenset(some): _weights(rows.scored_by(some), some, restraint) for some in subsets}
    recipes = {}
    for some in subsets:
        order, seen = stage_order(some), rows.scored_by(some)
        worthwhile = [order[0]] + [
            role
            for role in order[1:]
            if role not in SHORTLIST or _gain(seen, some, [role]) >= _LEAST_GAIN
        ]
        reach = dict.fromkeys(order[1:], 0.0)
        for count, role in enumerate(worthwhile[1:], start=1):
            before, after = (weights[frozenset(worthwhile[:end])] for end in (count, count + 1))
            deviations = max(_DEVIATIONS[role], _LEAST_DEVIATIONS.get(kind, 0))
            reach[role] = deviations * _swing(seen.logs(before), seen.logs(after))
        recipe = Recipe(_rounded(weights[frozenset(some)]), _rounded(reach))
        recipes[recipe_key(kind, some)] = recipe
    return recipes


def _weights(rows: _Rows, roles: Sequence[zlavi.Role], restraint: Weights) -> Weights:
    """Halfway between the likeliest weights and a plain mean of the calibrated scorers.

    The likeliest alone follow the few tuning sets too closely, and give a weaker scorer nothing.
    """
    signals = rows.of(roles)
    alone = np.array([rows.fit(rows.of([role]))[0] for role in roles])
    plain_mean = alone * rows.fit((signals @ alone)[..., None])
    shape = (rows.fit(signals) + plain_mean) * [restraint.get(role, 1) for role in roles]
    return dict(zip(roles, (shape * rows.fit((signals @ shape)[..., None])).tolist(), strict=True))


def _restraint(rows: _Rows, sets: Sequence[_Rows]) -> Weights:
    """The largest factors on the two vision weights that harm no set much."""
    weights = _weights(rows, DEFAULT_ROLES, {})
    floors = [one.accuracy({"similarity": 1}) - _MOST_HARM for one in sets]
    vision = DEFAULT_ROLES[1:]
    most = 1 if _gain(rows, DEFAULT_ROLES, vision) >= _LEAST_GAIN else _UNPROVEN_FACTOR
    steps = most * np.linspace(0.1, 1, 10)
    for factors in sorted(product(steps, repeat=2), key=prod, reverse=True):
        restraint = dict(zip(vision, factors, strict=True))
        trial = {role: weight * restraint.get(role, 1) for role, weight in weights.items()}
        if all(one.accuracy(trial) >= floor for one, floor in zip(sets, floors, strict=True)):
            break
    return restraint


def _gain(rows: _Rows, roles: Sequence[zlavi.Role], added: Sequence[zlavi.Role]) -> float:
    """What some of the roles add to the others, with the likeliest weights on the same rows."""

    def loss(some: list[zlavi.Role]) -> float:
        return rows.loss(dict(zip(some, rows.fit(rows.of(some)), strict=True)))

    return loss([role for role in roles if role not in added]) - loss(list(roles))


def _swing(before: zlavi.Floats, after: zlavi.Floats) -> float:
    """The standard deviation of the change in the two leading options' log-odds."""
    leaders = np.argsort(-before, axis=1)[:, :2]
    return float(np.diff(np.take_along_axis(after - before, leaders, axis=1)).std())


def _pooled(sets: Sequence[Scored], fuser: CalibratedFuser) -> _Rows:
    width = max(one.scores.options.shape[1] for one in sets)
    parts = []
    for one in sets:
        signals, voted = fuser.signals(one.scores)
        padding = [(0, 0), (0, width - signals.shape[1])]
        options = np.pad(one.scores.options, padding)
        parts.append((np.pad(signals, [*padding, (0, 0)]), voted, options, one.right))
    return _Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _rounded(values: Weights) -> Weights:
    return {role: round(value, 3) for role, value in values.items()}
