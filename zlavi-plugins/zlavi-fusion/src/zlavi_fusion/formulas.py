"""From signals to beliefs. docs/method.md gives the reasons."""

from collections.abc import Mapping

import numpy as np

from zlavi import VISION_ROLES, Beliefs, Floats, sigmoid, softmax
from zlavi_fusion.constants import Recipe, Terms
from zlavi_fusion.signals import Signals

UNKNOWN_WEIGHT = 0.5
"""That of a role which nobody has weighed: enough to be heard, but not to overrule."""


def believe(signals: Signals, recipe: Recipe, alone: Terms, emphasis: Terms) -> Beliefs:
    """The beliefs about rows of one kind."""
    factors = np.array([emphasis.get(role, 1.0) for role in signals.roles])
    logits = signals.votes @ (role_weights(signals, recipe) * factors)[..., None]
    logits = logits[..., 0]
    probabilities, fit = _exclusive(signals, recipe, logits)
    if signals.independent.any():
        each = _independent(signals, alone, logits)
        probabilities = np.where(signals.independent[:, None], each, probabilities)
        fit = np.where(signals.independent, 1, fit)
    return Beliefs(probabilities, fit)


def role_weights(signals: Signals, recipe: Recipe) -> Floats:
    """Rows by roles. Voters partly repeat each other, so each counts for less when more vote."""
    stored = [recipe.weights.get(role, UNKNOWN_WEIGHT) for role in signals.roles]
    is_vision = np.array([role in VISION_ROLES for role in signals.roles])
    weights = (
        signals.voted * np.array(stored) * np.exp(is_vision * _sum(recipe.vision, signals.features))
    )
    total = np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    # Without an anchor, relevance is too rough a guess to sharpen by.
    sharpness = _sum(recipe.sharpness, signals.features) * signals.anchored[:, None]
    shared: Floats = weights / np.sqrt(total) * np.exp(sharpness)
    return shared


def _exclusive(signals: Signals, recipe: Recipe, logits: Floats) -> tuple[Floats, Floats]:
    """Probabilities that sum to one, and the chance that the right answer is among them."""
    if not np.isnan(signals.ranks[:, 0]).all():
        logits = _along_the_scale(signals, recipe, logits)
    probabilities = softmax(np.where(signals.named, logits, -np.inf))
    catch_alls = signals.catch_all.sum(axis=1, keepdims=True)
    if catch_alls.any():
        rest = _chance_of_the_rest(signals, recipe, logits) * (catch_alls > 0)
        shares = signals.catch_all * rest / np.maximum(catch_alls, 1)
        probabilities = (1 - rest) * probabilities + shares
    fit = np.ones(len(logits))
    if recipe.fit:
        can_miss = signals.anchored & (catch_alls[:, 0] == 0)
        fit = np.where(can_miss, sigmoid(_sum(recipe.fit, signals.features))[:, 0], 1)
    return probabilities, fit


def _along_the_scale(signals: Signals, recipe: Recipe, logits: Floats) -> Floats:
    """Ordered options get one peak, which moves outwards as the two ends' scores part."""
    ordered = ~np.isnan(signals.ranks[:, :1])
    ranks = np.nan_to_num(signals.ranks)
    lean = (logits * ranks).sum(axis=1, keepdims=True)
    lean /= np.maximum(abs(ranks).sum(axis=1, keepdims=True), 1)
    steps = (signals.options.sum(axis=1, keepdims=True) - 1) / 2
    places = steps * ranks
    peaked = places * lean - recipe.scale.get("middle", 0) * places**2
    return np.where(ordered, peaked, logits)


def _chance_of_the_rest(signals: Signals, recipe: Recipe, logits: Floats) -> Floats:
    best = np.where(signals.named, logits, -np.inf).max(axis=1, keepdims=True)
    own = np.where(signals.catch_all, logits, logits.min()).max(axis=1, keepdims=True)
    return sigmoid(_sum(recipe.rest, signals.features | {"own lead": own - best}))


def _independent(signals: Signals, terms: Terms, logits: Floats) -> Floats:
    features = signals.features | {
        "own relevance": signals.relevance,
        "logit": logits,
        "rivals": signals.rivals,
        "words": signals.words,
    }
    each = sigmoid(_sum(terms, features)) * signals.named
    none = 1 - each.max(axis=1, keepdims=True)
    return np.where(signals.catch_all, none, each)


def _sum(terms: Terms, features: Mapping[str, Floats]) -> Floats:
    zero = np.zeros_like(features["constant"])
    return sum((factor * features[name] for name, factor in terms.items()), zero)
