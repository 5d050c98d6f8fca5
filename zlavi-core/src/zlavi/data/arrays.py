"""Array types and the few numeric helpers that the core and plugins share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def softmax(logits: Floats) -> Floats:
    """Softmax over the last axis. An entry of minus infinity gets no probability."""
    shifted = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Floats = shifted / shifted.sum(axis=-1, keepdims=True)
    return probabilities


def sigmoid(logits: Floats) -> Floats:
    """The chance of a yes from its log-odds, without overflow."""
    chances: Floats = np.exp(-np.logaddexp(0, -logits))
    return chances


def safe_log(probabilities: Floats) -> Floats:
    """A logarithm that stays finite at zero."""
    logs: Floats = np.log(np.maximum(probabilities, 1e-30))
    return logs


def unit(vectors: Floats) -> Floats:
    """Scale each vector on the last axis to length one. Zero vectors stay zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
