"""Fitting the constants: those under which labelled rows are likeliest. It needs SciPy."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize

from zlavi import VISION_ROLES, Floats, Mask, Scores, safe_log
from zlavi_fusion.constants import Constants, Recipe, Terms
from zlavi_fusion.formulas import UNKNOWN_WEIGHT, believe
from zlavi_fusion.signals import Signals

_FITTED = ("weights", "sharpness", "vision", "scale", "fit", "rest")
_LEAST_WEIGHT = 0.02
"""A role that adds nothing to the others must still decide where it is alone."""
_TIE_BREAKERS = {"choice": VISION_ROLES}
"""Roles that keep the least weight. On choices, every scorer of the default is near chance in the
tuning sets, so the fit cannot tell that vision is the worse guide."""
_SHRINKAGE, _RIDGE = 0.001, 0.0002

Bound = tuple[float | None, float | None]


class Sample(NamedTuple):
    """Scores of labelled rows. A sample counts by its `weight`, however many rows it has."""

    scores: Scores
    right: Mask
    """Rows by options. A row with no right option is off the topic."""
    weight: float = 1


class _Rows(NamedTuple):
    signals: Signals
    right: Mask
    weight: float
    """Of each row."""


def fit(samples: Sequence[Sample], start: Constants, kinds: Sequence[str] = ()) -> Constants:
    """New values for the terms that `start` names, for some kinds or by default all."""
    recipes = dict(start.kinds)
    for kind in kinds or start.kinds:
        if parts := list(_rows(samples, start, kind, independent=False)):
            recipes[kind] = _fit_recipe(parts, recipes[kind], _TIE_BREAKERS.get(kind, ()))
    groups = [
        (part, recipe)
        for kind, recipe in recipes.items()
        for part in _rows(samples, start, kind, independent=True)
    ]

    def loss(sections: list[Terms]) -> float:
        return sum(_surprise(part, recipe, *sections) for part, recipe in groups)

    (alone,) = _minimise(loss, [start.alone]) if groups else (start.alone,)
    return replace(start, kinds=recipes, alone=alone)


def _rows(
    samples: Sequence[Sample], constants: Constants, kind: str, *, independent: bool
) -> Iterator[_Rows]:
    for scores, right, weight in samples:
        chosen = (scores.kinds == kind) & (scores.independent == independent)
        if chosen.any():
            signals = Signals.of(scores, constants.spreads).rows(chosen)
            yield _Rows(signals, right[chosen], weight / len(right))


def _fit_recipe(parts: list[_Rows], start: Recipe, held: Collection[str]) -> Recipe:
    total = sum(part.weight * len(part.right) for part in parts)

    def recipe_of(sections: list[Terms]) -> Recipe:
        return replace(start, **dict(zip(_FITTED, sections, strict=True)))

    def loss(sections: list[Terms]) -> float:
        recipe = recipe_of(sections)
        surprise = sum(_surprise(part, recipe, {}) for part in parts) / total
        # The tuning sets are few, so a role is not written off on their word alone.
        straying = np.log(np.array(list(recipe.weights.values())) / UNKNOWN_WEIGHT)
        size = sum(value**2 for terms in sections[1:] for value in terms.values())
        return surprise + _SHRINKAGE * float(straying @ straying) + _RIDGE * size

    bounds = [(_LEAST_WEIGHT, _LEAST_WEIGHT if role in held else None) for role in start.weights]
    return recipe_of(_minimise(loss, [getattr(start, name) for name in _FITTED], bounds))


def _surprise(part: _Rows, recipe: Recipe, alone: Terms) -> float:
    """The negative log-likelihood of the right answers."""
    probabilities, fit = believe(part.signals, recipe, alone, {})
    if part.signals.independent.all():
        chances = np.where(part.right, probabilities, 1 - probabilities)[part.signals.named]
    else:
        of_the_right = fit * (probabilities * part.right).sum(axis=1)
        chances = np.where(part.right.any(axis=1), of_the_right, 1 - fit)
    return -part.weight * float(safe_log(chances).sum())


def _minimise(
    loss: Callable[[list[Terms]], float], start: list[Terms], bounds: Sequence[Bound] = ()
) -> list[Terms]:
    """The terms with the least loss. `bounds` are those of the first few."""

    def sections_of(values: Floats) -> list[Terms]:
        numbers = iter(values.tolist())
        return [{name: next(numbers) for name in terms} for terms in start]

    def loss_at(values: Floats) -> float:
        return loss(sections_of(values))

    first = np.array([value for terms in start for value in terms.values()])
    free: list[Bound] = [(None, None)] * (len(first) - len(bounds))
    found = minimize(loss_at, first, bounds=[*bounds, *free], tol=1e-6)
    return sections_of(found.x.round(3))
