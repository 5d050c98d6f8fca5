"""A scikit-learn classifier. It needs the `sklearn` extra."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from zlavi.data.answers import Answer
from zlavi.data.arrays import Floats
from zlavi.data.cells import as_text, listed
from zlavi.data.errors import InputError
from zlavi.engine.reading import Labels, read_labels
from zlavi.engine.solver import Solver


# ruff: noqa: N803 (scikit-learn calls its input X)
class ZeroShotClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies texts by the labels' names, and learns from any that come labelled."""

    def __init__(
        self,
        labels: Labels | None = None,
        *,
        preset: str = "fast",
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Without `labels`, `y` gives them. `settings` are the keyword arguments of `Solver`."""
        self.labels = labels
        self.preset = preset
        self.settings = settings

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Learn from `y`: labels, their positions, or a matrix with a column for each."""
        self.__dict__.pop("_solver", None)
        self.multi_label_, self.lesson_ = y is not None and is_multilabel(y), None
        if y is None:
            self._take_classes(np.array([], dtype=object))
            return self
        check_classification_targets(y)
        check_consistent_length(texts := _texts(X), y)
        golds = self._take_columns(y) if self.multi_label_ else self._take_classes(column_or_1d(y))
        examples = [{"text": text, "gold": gold} for text, gold in zip(texts, golds, strict=True)]
        self.lesson_ = self._solver.learn(None, self.labels_, examples=examples)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A class for each text. An empty text or an abstention gets "", or -1 among numbers."""
        answers = self._answers(X)
        if self.multi_label_:
            marks = [[name in answer.labels for name in self.names_] for answer in answers]
            return np.array(marks, dtype=int).reshape(-1, len(self.names_))
        places = {name: place for place, name in enumerate(self.names_)}
        chosen = np.array([places.get(answer.answer or "", -1) for answer in answers], dtype=int)
        if (chosen >= 0).all():
            return np.asarray(self.classes_[chosen])
        none = "" if self.classes_.dtype == object else min(int(self.classes_.min()), 0) - 1
        return np.asarray(np.append(self.classes_, none)[chosen])

    def predict_proba(self, X: Any) -> Floats:
        """A row for each text, in the order of `classes_`. An empty text favours no label."""
        named = [answer.probabilities for answer in self._answers(X)]
        count = len(self.classes_)
        unknown = 0 if self.multi_label_ else 1 / count
        rows = [[one.get(name, unknown) for name in self.names_] for one in named]
        return np.array(rows).reshape(-1, count)

    def _take_classes(self, y: NDArray[Any]) -> list[list[str]]:
        """Set the labels, and the name of each class. Give each row's gold."""
        values = np.unique(y).tolist()
        names = self._take_labels(list(map(as_text, values)))
        classes: dict[Any, str] = dict(zip(names, names, strict=True))
        if isinstance(self.labels, Mapping):
            classes = dict(zip(self.labels, names, strict=True))
        elif self.labels is None:
            classes = dict(zip(values, names, strict=True))
        elif values and not isinstance(values[0], str):
            # Numbers are the labels themselves, as ratings are, or else their positions.
            are_named = all(name.lstrip("-").isdecimal() for name in names)
            numbers = map(int, names) if are_named else range(len(names))
            classes = dict(zip(numbers, names, strict=True))
        if unknown := [value for value in values if value not in classes]:
            raise InputError(f"y holds {listed(unknown)}, but the labels are: {listed(classes)}.")
        ordered = sorted(classes)  # As scikit-learn's metrics assume.
        number_type = y.dtype if len(y) and len(ordered) == len(values) else None
        self.classes_ = np.array(ordered, object if isinstance(ordered[0], str) else number_type)
        self.names_ = [classes[one] for one in ordered]
        return [[classes[value]] for value in y.tolist()]

    def _take_columns(self, y: Any) -> list[list[str]]:
        """As `_take_classes`, for a matrix. Its columns go by name if they can, else by order."""
        marks = np.asarray(y.toarray() if hasattr(y, "toarray") else y) != 0
        titles = list(map(as_text, getattr(y, "columns", range(marks.shape[1]))))
        names = self._take_labels(titles)
        if len(names) != len(titles):
            raise InputError(f"y has {len(titles)} columns, but there are {len(names)} labels.")
        self.names_ = titles if set(titles) == set(names) else names
        self.classes_ = np.arange(len(names))
        return [np.compress(row, self.names_).tolist() for row in marks]

    def _take_labels(self, default: list[str]) -> list[str]:
        given = default if self.labels is None else self.labels
        if isinstance(given, Mapping) and not all(isinstance(key, str) for key in given):
            given = list(given.values())  # They name the classes, rather than describe them.
        self.labels_ = read_labels(given).described
        return list(self.labels_)

    def _answers(self, X: Any) -> list[Answer]:
        check_is_fitted(self, "classes_")
        rows = [{"text": text} for text in _texts(X)]
        return self._solver.solve(rows, self.lesson_ or self.labels_).answers

    @cached_property
    def _solver(self) -> Solver:
        several: dict[str, Any] = {"multi_label": True} if self.multi_label_ else {}
        return Solver(self.preset, **{**(self.settings or {}), **several})

    def __getstate__(self) -> dict[str, Any]:
        """Everything but the loaded models."""
        return {name: one for name, one in super().__getstate__().items() if name != "_solver"}

    def __sklearn_tags__(self) -> Tags:
        """Texts go in, and no target is needed."""
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = True
        return tags


def _texts(X: Any) -> list[Any]:
    # As objects, so that one long text does not widen all the others.
    texts = np.asarray(X, dtype=object)
    if texts.ndim == 0 or texts.shape[1:] not in {(), (1,)}:
        raise InputError(f"X must be a list or one column of texts, not of shape {texts.shape}.")
    return list(texts.flat)
