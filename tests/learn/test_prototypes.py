"""The default learner, on clusters whose truth is known."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

import zlavi
from zlavi_learn.prototypes import Prototypes

NAMES = ("apples", "boats", "clouds", "drums")


def world(shares=(0.25,) * 4, size=600, *, skill=1.2, names=NAMES, catch_all=(), seed=0):
    """Rows in clusters, a zero-shot model of some skill, and the right labels."""
    random, width = np.random.default_rng(seed), len(shares)
    truth = random.choice(width, size, p=shares)
    embeddings = zlavi.unit(1.6 * np.eye(64)[truth] + random.normal(size=(size, 64)) / 2)
    logits = skill * np.eye(width)[truth] + random.normal(size=(size, width))
    question = zlavi.Question.plain(zlavi.Row("1", "text", names[:width]))
    question = replace(question, scheme=zlavi.Scheme(catch_all))
    beliefs = zlavi.Beliefs(zlavi.softmax(logits), np.ones(size))
    return zlavi.Evidence(question, False, beliefs, embeddings), np.eye(width, dtype=bool)[truth]


def first(right, *counts):
    """A mask of each label's first rows."""
    return (right & (right.cumsum(axis=0) <= counts)).any(axis=1)


def taught(rows, right, chosen, *, adapt=False):
    rest = rows.take(~chosen)
    learnt = Prototypes().learn(
        rows.take(chosen), right[chosen], rest if adapt else rest.take(slice(0))
    )
    return learnt, learnt.revise(rest)


def accuracy(beliefs, right):
    return right[np.arange(len(right)), beliefs.probabilities.argmax(axis=1)].mean()


def test_more_examples_help_more():
    rows, right = world()
    scores = [accuracy(rows.beliefs, right)]
    for each in (1, 8, 60):
        chosen = first(right, each)
        scores.append(accuracy(taught(rows, right, chosen)[1], right[~chosen]))
    assert (np.diff(scores) > 0.03).all()


@pytest.mark.parametrize("skill", [1.2, 0])
def test_it_matches_logistic_regression_even_if_the_prior_is_noise(skill):
    rows, right = world(skill=skill)
    chosen, truth = first(right, 20), right.argmax(axis=1)
    plain = LogisticRegression(C=10).fit(rows.embeddings[chosen], truth[chosen])
    expected = plain.score(rows.embeddings[~chosen], truth[~chosen])
    assert accuracy(taught(rows, right, chosen)[1], right[~chosen]) > expected - 0.01


def test_the_zero_shot_answer_for_codes_is_set_aside():
    scores = []
    for names in (NAMES, ("class_1", "class_2", "class_3", "class_4")):
        rows, right = world(skill=0, names=names)
        chosen = first(right, 1)
        scores.append(accuracy(taught(rows, right, chosen)[1], right[~chosen]))
    assert scores[1] > scores[0] + 0.05


def test_a_label_with_no_example_is_still_given():
    rows, right = world(skill=2.5)
    chosen = first(right, 10, 10, 10, 0)
    given = taught(rows, right, chosen)[1].probabilities.argmax(axis=1)
    assert (given[right[~chosen, 3]] == 3).mean() > 0.8


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.1), (1.0, 0.0)])
def test_adapting_helps_whether_or_not_labels_are_balanced(shares):
    rows, right = world(shares)
    after = taught(rows, right, first(right, 0), adapt=True)[1]
    assert accuracy(after, right) > accuracy(rows.beliefs, right) + 0.05


def test_adapting_keeps_a_catch_alls_share_and_each_rows_fit():
    rows, right = world(catch_all=(3,))
    rows.beliefs.fit[::2] = 0.1
    after = taught(rows, right, first(right, 0), adapt=True)[1]
    assert after.probabilities[:, 3].mean() == pytest.approx(
        rows.beliefs.probabilities[:, 3].mean(), abs=0.03
    )
    assert after.fit == pytest.approx(rows.beliefs.fit)


def test_adapting_leaves_a_catch_all_as_many_rows():
    rows, right = world(catch_all=(3,))
    after = taught(rows, right, first(right, 0), adapt=True)[1]
    wins = [(one.probabilities.argmax(axis=1) == 3).sum() for one in (rows.beliefs, after)]
    assert wins[1] >= wins[0]


def test_a_text_in_columns_that_no_example_used_keeps_its_answer():
    rows, right = world()
    rows = rows._replace(embeddings=np.pad(rows.embeddings, ((0, 0), (0, 1))))
    foreign = rows.take(slice(1))._replace(embeddings=np.eye(65)[-1:])
    learnt, _ = taught(rows, right, first(right, 5))
    assert (learnt.revise(foreign).probabilities == foreign.beliefs.probabilities).all()


def test_examples_vouch_for_texts_like_them_and_for_no_other():
    rows, right = world()
    rows.beliefs.fit[:] = 0.1
    learnt, after = taught(rows, right, first(right, 20))
    unlike = rows.take(slice(1))._replace(embeddings=-zlavi.unit(np.eye(64)[:4].sum(0))[None])
    assert np.median(after.fit) == 1
    assert learnt.revise(unlike).fit == 0.1


@pytest.mark.parametrize("adapt", [False, True])
def test_cross_validation_finds_no_skill_in_random_labels(adapt):
    rows, _ = world()
    _, unrelated = world(seed=1)
    examples, rest = rows.take(slice(200)), rows.take(slice(200, None if adapt else 200))
    lesson = examples, unrelated[:200], rest
    held_out = Prototypes().learn(*lesson).cross_validate(*lesson)
    assert accuracy(held_out, unrelated[:200]) < 0.33
    assert held_out.probabilities.max(axis=1).mean() < 0.4


def test_several_labels_for_a_row():
    random = np.random.default_rng(0)
    right = random.random((500, 4)) < 0.3
    embeddings = zlavi.unit(2 * right @ np.eye(4, 64) + random.normal(size=(500, 64)) / 2)
    chances = 1 / (1 + np.exp(1 - 2 * right - random.normal(size=(500, 4))))
    question = world()[0].question
    rows = zlavi.Evidence(question, True, zlavi.Beliefs(chances, np.ones(500)), embeddings)
    after = taught(rows, right, np.arange(500) < 100)[1]
    wrong = [((one > 0.5) != right[100:]).mean() for one in (chances[100:], after.probabilities)]
    assert wrong[1] < wrong[0] / 2


@given(
    st.lists(st.lists(st.booleans(), min_size=3, max_size=3), max_size=8),
    st.booleans(),
    st.booleans(),
    st.sampled_from([(), (2,), (0, 1, 2)]),
)
def test_any_examples_give_probabilities_that_survive_pickling(marks, several, adapt, catch_all):
    rows, _ = world((0.4, 0.3, 0.3), 50, catch_all=catch_all)
    rows = rows._replace(independent=several)
    right = np.zeros((50, 3), bool)
    right[: len(marks)] = np.reshape(marks, (-1, 3))
    learnt, after = taught(rows, right, np.arange(50) < len(marks), adapt=adapt)
    assert ((after.probabilities >= 0) & (after.probabilities <= 1)).all()
    assert several or after.probabilities.sum(axis=1) == pytest.approx(1)
    again = pickle.loads(pickle.dumps(learnt)).revise(rows)
    assert again.probabilities == pytest.approx(learnt.revise(rows).probabilities)
