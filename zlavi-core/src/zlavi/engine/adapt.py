"""`--adapt`: learning from the unlabelled texts themselves.

Texts that are alike should get the same label, so each moves towards the label whose mean text is
nearest. A label's mean is shrunk towards the mean of all texts, and a common label gets a bonus. So
a label with no cluster of its own takes little from the others, and lopsided labels stay lopsided.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from zlavi.components.fuser import Fuser
from zlavi.data.arrays import Floats, safe_log, softmax
from zlavi.data.questions import Row
from zlavi.data.scores import Card
from zlavi.engine.pipeline import Scored

BLOCK_ROWS = 16_384
LEAST_ROWS = 30
# Things that are alike need not share a property, nor questions an answer.
_UNSUITED_KINDS = ("choice", "property")
_SHARPNESS = 2
_IMAGINARY_TEXTS = 3
_OWN_WEIGHT, _NEARNESS_WEIGHT, _SIZE_WEIGHT = 0.625, 18.75, 0.25
_CARD = Card(role="adaptation", scale="log-probability")


def adapt(batches: Sequence[tuple[Sequence[Row], Scored]], fuser: Fuser) -> None:
    """Add the scorer "adapted" to each batch, for rows whose options enough others share."""
    batches = [(rows, scored) for rows, scored in batches if rows]
    logits = [safe_log(fuser.fuse(scored.scores)) for _, scored in batches]
    embeddings = [np.asarray(scored.embeddings) for _, scored in batches]
    groups = defaultdict(list)
    for batch, (rows, scored) in enumerate(batches):
        for index, row in enumerate(rows):
            if scored.scores.kinds[index] not in _UNSUITED_KINDS:
                groups[row.options, row.descriptions, row.word].append((batch, index))

    adapted = [np.zeros_like(scored.scores.options) for _, scored in batches]
    for (options, *_), places in groups.items():
        if len(places) >= LEAST_ROWS:
            width = len(options)
            refined = refine(
                np.array([logits[batch][index, :width] for batch, index in places]),
                np.array([embeddings[batch][index] for batch, index in places]),
            )
            for (batch, index), values in zip(places, refined, strict=True):
                logits[batch][index, :width], adapted[batch][index, :width] = values, True
    for (_, scored), values, asked in zip(batches, logits, adapted, strict=True):
        changed = [row[kept] for row, kept in zip(values, asked, strict=True) if kept.any()]
        scored.scores.add("adapted", _CARD, changed, asked)


def refine(logits: Floats, embeddings: Floats) -> Floats:
    """Better log-probabilities for texts that share their labels."""
    points = embeddings - embeddings.mean(axis=0)
    lengths = (points**2).sum(axis=1, keepdims=True)
    shares = softmax(_SHARPNESS * logits)
    sums, sizes = shares.T @ points, shares.sum(axis=0) + _IMAGINARY_TEXTS
    # A text's own part in each mean is taken out, or it would only confirm itself.
    products = (points @ sums.T - shares * lengths) / sizes
    squares = ((sums**2).sum(axis=1) - (shares**2 * lengths).sum(axis=0)) / sizes**2
    nearness = (products - squares / 2) / max(lengths.mean(), 1e-6)
    evidence = _OWN_WEIGHT * logits + _NEARNESS_WEIGHT * nearness + _SIZE_WEIGHT * np.log(sizes)
    return safe_log(softmax(evidence))
