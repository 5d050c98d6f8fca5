"""`--examples` and `--target-accuracy`, through the solver."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import binomtest

import zlavi
from zlavi.engine import forecast

LABELS = ["cat", "dog", "bird"]


def test_examples_teach_and_report_their_gain(toy, pets):
    rows = pets(300, seed=1)
    before = zlavi.solve(rows, LABELS, **toy)
    after = zlavi.solve(rows, LABELS, examples=pets(30), **toy)
    assert before.metrics["accuracy"] < 75 < 95 < after.metrics["accuracy"]
    on_examples = zlavi.solve(pets(30), LABELS, **toy).metrics["accuracy"]
    assert after.validation.zero_shot_accuracy == pytest.approx(on_examples)
    assert (before.validation, after.validation.examples) == (None, 30)
    assert after.validation.accuracy > 85


def test_the_examples_give_labels_that_are_only_codes(toy, pets):
    def coded(rows):
        return [row | {"label": f"K{LABELS.index(row['label'])}"} for row in rows]

    result = zlavi.solve(coded(pets(100, seed=1)), examples=coded(pets(24)), **toy)
    assert result.metrics["accuracy"] > 90


def test_an_answer_depends_on_no_other_row(toy, pets):
    rows, solver = pets(40, seed=1), zlavi.Solver(**toy)
    together, alone = (solver.solve(one, LABELS, examples=pets(9)) for one in (rows, rows[-1:]))
    assert together.answers[-1].fused == pytest.approx(alone.answers[0].fused, abs=1e-5)


@pytest.mark.parametrize("adapt", [False, True])
def test_new_rows_meet_the_target(toy, pets, adapt):
    rows, examples = pets(1000, seed=1, noise=0.4), pets(200, noise=0.4)
    result = zlavi.solve(rows, examples=examples, target_accuracy=0.9, adapt=adapt, **toy)
    assert result.validation.accuracy < 80
    assert result.metrics["accuracy_answered"] >= 90
    assert result.metrics["coverage"] == pytest.approx(result.validation.coverage, abs=10)
    assert result.metrics["coverage"] > 50
    assert zlavi.fuse(result).counts["abstained"] == result.counts["abstained"]


def answers(verdicts):
    """Answers in order of falling confidence."""
    row, confidences = zlavi.Row("1", "text", ("a", "b")), np.linspace(1, 0.6, len(verdicts))
    return [
        zlavi.Answer(row, zlavi.Gold((int(not right),)), chosen=(0,), fused=[sure, 1 - sure])
        for right, sure in zip(verdicts, confidences.tolist(), strict=True)
    ]


def test_the_threshold_is_the_lowest_that_scipys_interval_allows():
    verdicts = np.random.default_rng(0).random(300) < np.linspace(1.1, 0.6, 300)
    allowed = [
        size
        for size in range(1, 301)
        if binomtest(verdicts[:size].sum(), size).proportion_ci(0.9, "wilson").low >= 0.9
    ]
    found = zlavi.validate(answers(verdicts), answers(verdicts), 0.9)
    assert found.coverage == pytest.approx(max(allowed) / 3)


def test_a_refusal_says_how_many_examples_would_do():
    pattern = [False] + [True] * 19
    with pytest.raises(zlavi.InputError, match=r"40 .* too few .* About (\d+) such") as refusal:
        zlavi.validate(answers([False, *pattern[:-1], *pattern[1:], True]), answers([True]), 0.9)
    needed = int(str(refusal.value).split("About ")[1].split()[0])
    enough = answers([False] * (needed // 20) + [True] * (needed - needed // 20))
    assert zlavi.validate(enough, enough, 0.9).coverage == 100
    with pytest.raises(zlavi.InputError, match="no way to 90% accuracy"):
        zlavi.validate(answers([True, False] * 50), answers([True]), 0.9)


@pytest.mark.parametrize("count", [0, 12])
def test_too_few_examples_are_refused_and_nothing_is_written(toy, pets, tmp_path, count):
    request = {"examples": pets(count) or None, "output": tmp_path / "out.jsonl"}
    with pytest.raises(zlavi.InputError, match="too few .* at least 25 in --examples"):
        zlavi.solve(["purr"], LABELS, target_accuracy=0.9, **request, **toy)
    assert not list(tmp_path.iterdir())


class Memory(zlavi.Learner):
    """Right about what it has seen, and about nothing else."""

    def learn(self, examples, right, unlabelled):
        return self.holding({"seen": examples.embeddings, "right": right})

    def revise(self, rows):
        same = rows.embeddings @ self.arrays["seen"].T > 0.999
        votes = same @ self.arrays["right"] + np.array([0.1, 0, 0])
        return rows.beliefs._replace(probabilities=votes / votes.sum(axis=1, keepdims=True))


def test_a_strangers_learner_is_cross_validated(toy, toy_registry, pets):
    registry, rows = toy_registry("zlavi_learners", zlavi.Factory("memory", Memory)), pets(50)
    result = zlavi.solve(rows, LABELS, examples=rows, learner="memory", registry=registry, **toy)
    assert result.metrics["accuracy"] == 100
    assert result.validation.accuracy == pytest.approx(result.metrics["majority"], abs=15)


@dataclass
class Slow(zlavi.Scorer):
    card = zlavi.Card(revision="1", parameters=1)
    caches_itself = True

    def score(self, questions):
        return np.ones((len(questions), 3))


@pytest.mark.parametrize(("seconds", "expected"), [(100, 0), (200, 1)])
def test_a_long_run_mentions_compact(toy, toy_registry, monkeypatch, caplog, seconds, expected):
    clock = iter(range(0, 10_000, seconds))
    monkeypatch.setattr(forecast, "monotonic", lambda: next(clock))
    registry = toy_registry("zlavi_scorers", zlavi.Factory("slow", Slow))
    zlavi.solve(["a"] * 2048, LABELS, registry=registry, **toy | {"scorers": "slow"})
    assert caplog.text.count("about 13 minutes. `zlavi learn --compact`") == expected
    assert caplog.text.count("--compact") == expected
