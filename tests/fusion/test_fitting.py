"""Fitting finds the constants that made the data."""

import numpy as np
import pytest
from msgspec.structs import replace

import zlavi
from zlavi_fusion.constants import Constants, Recipe
from zlavi_fusion.fitting import Sample, fit
from zlavi_fusion.formulas import believe
from zlavi_fusion.signals import Signals

ROWS, WIDTH = 4000, 4
RECIPE = Recipe({"similarity": 2, "pictures": 0.6}, fit={"constant": 1, "relevance": 1.5})
TRUTH = Constants({"topic": RECIPE}, {"constant": -2, "own relevance": 1}, {})
START = Constants(
    {"topic": Recipe({"similarity": 1, "pictures": 1}, fit={"constant": 0, "relevance": 0})},
    {"constant": 0, "own relevance": 0},
    {},
)


def drawn(*, multi_label):
    """Random scores, with right answers drawn from what the true constants believe."""
    random = np.random.default_rng(0)
    scores = zlavi.Scores(["1"] * ROWS, ["topic"] * ROWS, [WIDTH] * ROWS, multi_label=multi_label)
    for role, scale in {"similarity": "relevance", "pictures": "cosine"}.items():
        card = zlavi.Card(role=role, scale=scale, spread=1.0)
        scores.add(role, card, random.normal(size=(ROWS, WIDTH)))
    probabilities, fits = believe(Signals.of(scores, {}), RECIPE, TRUTH.alone, {})
    if multi_label:
        return Sample(scores, random.random(probabilities.shape) < probabilities)
    right = random.multinomial(1, probabilities).astype(bool)
    return Sample(scores, right & (random.random(ROWS) < fits)[:, None])


def test_weights_and_the_chance_of_no_label_are_recovered():
    found = fit([drawn(multi_label=False)], START).kinds["topic"]
    assert found.weights == pytest.approx(RECIPE.weights, abs=0.2)
    assert found.fit == pytest.approx(RECIPE.fit, abs=0.2)


def test_labels_on_their_own_are_recovered():
    assert fit([drawn(multi_label=True)], START).alone == pytest.approx(TRUTH.alone, abs=0.1)


def test_a_kind_without_rows_keeps_its_constants():
    start = replace(START, kinds=START.kinds | {"sense": RECIPE})
    assert fit([drawn(multi_label=False)], start).kinds["sense"] == RECIPE
