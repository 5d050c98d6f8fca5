"""A scikit-learn classifier. It needs the `sklearn` extra."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from zlavi.data.answers import Answer
from zlavi.data.arrays import Floats
from zlavi.data.cells import listed
from zlavi.data.errors import InputError
from zlavi.engine.reading import Labels, read_labels
from zlavi.engine.solver import Solver


# ruff: noqa: N803 (scikit-learn calls its input X)
class ZeroShotClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each text one of the labels, without learning from any."""

    def __init__(
        self, labels: Labels, *, preset: str = "fast", settings: Mapping[str, Any] | None = None
    ) -> None:
        """`settings` are the keyword arguments of `Solver`."""
        self.labels = labels
        self.preset = preset
        self.settings = settings

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Read the labels, and check that `y` holds no others."""
        labels = read_labels(self.labels)
        given = () if y is None else column_or_1d(y).tolist()
        if unknown := dict.fromkeys(value for value in given if value not in labels.names):
            raise InputError(
                f"y holds {listed(unknown)}, but the labels are: {listed(labels.names)}."
            )
        self.labels_ = dict.fromkeys(labels.names, "")
        self.labels_.update(zip(labels.names, labels.descriptions, strict=False))
        # scikit-learn's metrics assume sorted classes.
        self.classes_ = np.array(sorted(labels.names), dtype=object)
        self.__dict__.pop("_solver", None)
        return self

    def predict(self, X: Any) -> NDArray[np.object_]:
        """The best label for each text, or "" for an empty text or an abstention."""
        return np.array([answer.answer or "" for answer in self._answers(X)], dtype=object)

    def predict_proba(self, X: Any) -> Floats:
        """A row for each text, in the order of `classes_`. An empty text favours no label."""
        named = [answer.probabilities for answer in self._answers(X)]
        count = len(self.classes_)
        rows = [[one.get(label, 1 / count) for label in self.classes_] for one in named]
        return np.array(rows).reshape(-1, count)

    def _answers(self, X: Any) -> list[Answer]:
        check_is_fitted(self)
        # As objects, so that one long text does not widen all the others.
        texts = np.asarray(X, dtype=object)
        if texts.ndim == 0 or texts.shape[1:] not in {(), (1,)}:
            raise InputError(
                f"X must be a list or one column of texts, not of shape {texts.shape}."
            )
        return self._solver.solve([{"text": text} for text in texts.flat], self.labels_).answers

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.preset, **(self.settings or {}))

    def __getstate__(self) -> dict[str, Any]:
        """Everything but the loaded models."""
        return {name: one for name, one in super().__getstate__().items() if name != "_solver"}

    def __sklearn_tags__(self) -> Tags:
        """Texts go in, and no target is needed."""
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = False
        return tags
