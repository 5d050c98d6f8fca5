import pickle
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zlavi
from zlavi.data.answers import best_option


def answers(result):
    return [(answer.id, answer.answer, answer.fused) for answer in result.answers]


def test_one_call_classifies_texts():
    settings = {"scorers": "overlap", "imaginers": "none", "task": "plain"}
    result = zlavi.solve(["a red car", " ", "blue sky"], ["red", "blue"], **settings)
    assert [answer.answer for answer in result.answers] == ["red", None, "blue"]
    assert result.counts["empty texts"] == 1
    assert result.metrics == {}


@pytest.mark.parametrize("texts", [[], [""]])
@pytest.mark.parametrize("adapt", [False, pytest.param(True, marks=pytest.mark.integration)])
def test_nothing_to_score(toy_solver, texts, adapt):
    assert toy_solver(adapt=adapt).solve(texts, ["a", "b"], task="plain").items == len(texts)


@pytest.mark.parametrize("adapt", [False, pytest.param(True, marks=pytest.mark.integration)])
def test_gold_labels_change_no_answer(toy_solver, rows, labels, adapt):
    unlabelled = [{"id": row["id"], "text": row["text"]} for row in rows]
    misled = [row | {"label": labels[0]} for row in rows]
    results = [
        toy_solver(adapt=adapt, cache=False).solve(data, labels, task="plain")
        for data in (rows, unlabelled, misled)
    ]
    assert answers(results[0]) == answers(results[1]) == answers(results[2])
    assert results[0].config.learned == adapt


def test_a_rerun_scores_nothing_and_agrees_exactly(toy_solver, rows):
    labels = ["red apple pie", "green pear tart"]
    first, second = (
        toy_solver().solve([r["text"] for r in rows], labels, task="plain") for _ in "12"
    )
    assert answers(first) == answers(second)
    assert first.counts["scored by overlap"] >= len(rows)
    assert "scored by overlap" not in second.counts


def test_a_limit_takes_a_seeded_sample_in_order(toy_solver, rows, labels):
    def sample(limit, seed):
        result = toy_solver(seed=seed).solve(iter(rows), labels, task="plain", limit=limit)
        return [int(answer.id.removeprefix("row-")) for answer in result.answers]

    assert sample(10, 0) == sorted(sample(10, 0)) != list(range(10))
    assert set(sample(10, 0)) < set(sample(20, 0)) != set(sample(20, 1))


@given(st.lists(st.text(min_size=1), min_size=2, max_size=6, unique=True), st.randoms())
def test_a_tie_goes_to_the_same_option_in_any_order(options, random):
    shuffled = random.sample(options, len(options))
    winners = {
        some[best_option(zlavi.Row("1", "text", tuple(some)), [0] * len(some))]
        for some in (options, shuffled)
    }
    assert len(winners) == 1


def test_ties_favour_no_position():
    rows = (zlavi.Row("1", f"text {number}", ("w", "x", "y", "z")) for number in range(2000))
    wins = Counter(best_option(row, [0] * 4) for row in rows)
    assert all(400 < wins[position] < 600 for position in range(4))


def test_multi_label_and_abstaining(toy_solver):
    texts, labels = ["red and blue", "red"], ["red", "blue", "green"]
    several = toy_solver(multi_label=True).solve(texts, labels, task="plain").answers
    assert [set(answer.labels) for answer in several] == [{"red", "blue"}, {"red"}]
    careful = toy_solver(abstain_below=0.6).solve(texts, labels, task="plain")
    assert [answer.answer for answer in careful.answers] == [None, "red"]
    assert careful.counts["abstained"] == 1


def test_a_costly_scorer_sees_only_the_options_in_doubt(toy_solver):
    labels, scorers = [f"w{number}" for number in range(30)], ["overlap", "overlap:entailment"]
    result = toy_solver(scorers=scorers).solve(["w1", "w2 w3"], labels, task="plain")
    sure, unsure = result.answers
    assert list(sure.scores) == ["overlap"]
    seen = [n for n, score in enumerate(unsure.scores["overlap:entailment"]) if score is not None]
    assert seen == [2, 3]
    assert result.skipped["overlap:entailment"] == {"rows": 1, "options": 58}
    for settings in ({"on_demand": False}, {"preset": "paper"}, {"fuser": "paper"}):
        everything = toy_solver(scorers=scorers, **settings).solve(["w1"], labels, task="plain")
        assert everything.skipped["overlap:entailment"] == {"rows": 0, "options": 0}


@pytest.mark.integration
def test_examples_fit_the_fuser_and_travel_with_it(toy_solver, rows, labels):
    result = toy_solver(fuser="paper").solve(["red"], labels, task="plain", examples=rows)
    assert result.config.fuser_options["weight"] is not None
    assert zlavi.fuse(result).answers[0].fused == pytest.approx(result.answers[0].fused)
    with pytest.raises(zlavi.InputError, match="no labelled row"):
        toy_solver().solve(["red"], labels, task="plain", examples=["red"])


@dataclass
class Faulty(zlavi.Scorer):
    fault: str = "nan"

    def score(self, questions):
        good = [[0.0] * len(question.options) for question in questions]
        if questions[-1].id == "probe":
            return good
        return {"nan": [*good[:-1], [0, np.nan]], "short": [*good[:-1], [0]], "few": []}[self.fault]


@pytest.mark.parametrize(
    ("fault", "message"),
    [("nan", "non-finite score for item 2"), ("short", "2 options of item 2"), ("few", "0 items")],
)
def test_a_scorers_fault_is_named_and_not_cached(toy_solver, toy_registry, fault, message):
    registry = toy_registry("zlavi_scorers", zlavi.Factory("faulty", Faulty, argument="fault"))
    for _ in range(2):
        with pytest.raises(zlavi.ZlaviError, match=f"faulty:{fault} .*{message}"):
            toy_solver(registry=registry, scorers=f"faulty:{fault}").solve(
                ["a", "b"], ["x", "y"], task="plain"
            )


def test_a_component_pickles_without_its_context():
    scorer = Faulty("few").within(zlavi.Context(), "mine")
    scorer.context.cache.usage()
    assert pickle.loads(pickle.dumps(scorer)) == scorer
