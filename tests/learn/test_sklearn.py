import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from zlavi import InputError
from zlavi.sklearn import ZeroShotClassifier

TOY = {"scorers": "overlap", "imaginers": "none", "fuser": "paper"}
X, Y = ["a dog", "a cat", "my dog", "my cat"], ["dog", "cat", "dog", "cat"]


@pytest.fixture
def model():
    return ZeroShotClassifier(["dog :: barks", "cat"], settings=TOY)


def test_it_agrees_with_the_solver(model, toy_solver):
    answers = toy_solver(**TOY).solve(X, model.labels).answers
    assert model.fit().classes_.tolist() == ["cat", "dog"]
    assert model.predict(pd.DataFrame({"any": X})).tolist() == Y
    expected = [[one.probabilities["cat"], one.probabilities["dog"]] for one in answers]
    np.testing.assert_allclose(model.predict_proba(X), expected)


def test_it_works_in_pipelines_and_searches(model):
    pipeline = make_pipeline(FunctionTransformer(list), model)
    assert cross_val_score(pipeline, X, Y, cv=2).tolist() == [1, 1]
    grid = {"settings": [TOY | {"abstain_below": 1}, TOY]}
    assert GridSearchCV(model, grid, cv=2).fit(X, Y).best_params_ == {"settings": TOY}


def test_a_used_model_pickles_and_clones(model):
    model.fit(X, Y).predict(X)
    assert pickle.loads(pickle.dumps(model)).score(X, Y) == 1
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


def test_an_empty_text(model):
    assert model.fit().predict([""]).tolist() == [""]
    assert model.predict_proba([None]).tolist() == [[0.5, 0.5]]


def test_bad_arguments(model):
    with pytest.raises(InputError, match="y holds 7"):
        model.fit(X, [0, 7, 0, 7])
    with pytest.raises(InputError, match="3 columns, but there are 2 labels"):
        model.fit(X, np.eye(4, 3, dtype=int))
    with pytest.raises(ValueError, match="Unknown label type"):
        model.fit(X, [0.5, 0.1, 0.2, 0.3])
    with pytest.raises(InputError, match="one column of texts"):
        model.fit().predict("a cat")


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["cat", "dog"], ["cat", "dog"]),
        (["cat", "dog"], [0, 1]),
        (["cat", "dog"], [False, True]),
        ({5: "cat", -1: "dog"}, [5, -1]),
        (["1", "5"], [5, 1]),
        (None, [30, 10]),
        (None, ["b", "a"]),
    ],
)
def test_it_learns_and_keeps_the_classes_as_they_are(pets, labels, classes):
    rows = [row for row in pets(120) if row["label"] != "bird"]
    texts = [row["text"] for row in rows]
    y = np.array([classes[row["label"] == "dog"] for row in rows])
    model = ZeroShotClassifier(labels, settings=TOY).fit(texts[:40], y[:40])
    assert model.score(texts[40:], y[40:]) > 0.9
    assert model.classes_.tolist() == sorted(classes)
    predicted = model.predict(texts)
    assert type(predicted.tolist()[0]) is type(classes[0])
    assert (model.classes_[model.predict_proba(texts).argmax(axis=1)] == predicted).all()
    assert model.predict([""])[0] not in classes


def test_a_matrix_gives_several_labels(pets):
    rows = list(zip(pets(200), pets(200, seed=1), strict=True))
    texts = [f"{a['text']} {b['text']}" for a, b in rows]
    names = ["bird", "dog", "cat"]
    y = pd.DataFrame([{name: name in (a["label"], b["label"]) for name in names} for a, b in rows])
    model = ZeroShotClassifier(sorted(names), settings=TOY).fit(texts[:120], y[:120])
    assert (model.predict(texts[120:]) == y[120:].to_numpy()).mean() > 0.9
    assert ((model.predict_proba(texts) >= 1 / 3) == model.predict(texts)).all()


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_estimators_unfitted",
    ],
)
def test_scikit_learns_checks_that_need_no_numbers(model, check):
    getattr(estimator_checks, check)("ZeroShotClassifier", model)


def test_a_frame_of_answers_keeps_the_index(toy_solver):
    frame, solver = pd.DataFrame({"text": [*X, None]}, index=[9, 7, 7, 3, 1]), toy_solver(**TOY)
    result = solver.solve(frame, ["cat", "dog"])
    answers = result.to_frame()
    assert answers.index.equals(frame.index)
    assert answers["answer"][:4].tolist() == Y
    assert answers["confidence"].isna().tolist() == [False] * 4 + [True]
    sample = solver.solve(frame.iloc[[0, 1, 3]], ["cat", "dog"], limit=2).to_frame()
    assert sample["answer"].to_dict().items() < {9: "dog", 7: "cat", 3: "cat"}.items()
    assert solver.solve(X, ["cat", "dog"]).to_frame().index.tolist() == ["1", "2", "3", "4"]
    assert repr(result) == "<Result of 5 rows>"
    assert repr(result.answers[0]).startswith("<Answer to row 1: 'dog', confidence 0.")
