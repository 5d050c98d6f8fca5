import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zlavi
from zlavi.engine.metrics import spearman, wilson_interval

stats = pytest.importorskip("scipy.stats")
sklearn_metrics = pytest.importorskip("sklearn.metrics")


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_accuracy_and_f1_equal_scikit_learns(pairs):
    tally = zlavi.Tally()
    for right, given_ in pairs:
        tally.add(zlavi.Gold((right,)), [given_], [], "abcd")
    truth, predicted = zip(*pairs, strict=True)
    metrics = tally.metrics()
    assert metrics["accuracy"] == pytest.approx(
        100 * sklearn_metrics.accuracy_score(truth, predicted)
    )
    f1 = sklearn_metrics.f1_score(truth, predicted, average="macro")
    assert metrics["f1"] == pytest.approx(100 * f1)
    assert metrics["majority"] == pytest.approx(100 * np.bincount(truth).max() / len(truth))


@given(st.integers(0, 50), st.integers(1, 50))
def test_the_interval_equals_scipys(right, wrong):
    expected = stats.binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert wilson_interval(right / (right + wrong), right + wrong) == pytest.approx(
        expected, abs=1e-6
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4))))
def test_spearman_equals_scipys(pairs):
    first, second = zip((0, 1), (1, 0), *pairs, strict=True)
    assert spearman(first, second) == pytest.approx(stats.spearmanr(first, second).statistic)


def test_abstentions_and_calibration():
    tally = zlavi.Tally()
    for chosen, confidence in [([0], 0.95), ([1], 0.95), ([0], 0.55), ([], 0.3)]:
        tally.add(zlavi.Gold((0,)), chosen, [], confidence=confidence)
    metrics = tally.metrics()
    assert (metrics["accuracy"], metrics["coverage"]) == (50, 75)
    assert metrics["accuracy_answered"] == pytest.approx(200 / 3)
    assert metrics["calibration_error"] == pytest.approx(100 * (0.9 + 0.45) / 3)
