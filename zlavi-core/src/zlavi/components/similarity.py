"""Scores from embeddings, for any scorer that compares a text with its options."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from zlavi.data.arrays import Floats
from zlavi.data.questions import Contrast, Phrasing

Embed = Callable[[list[str]], Sequence[Floats] | Floats]


def similarities(
    views: Sequence[Sequence[Phrasing]],
    embed_texts: Embed,
    embed_options: Embed,
    everyday: Callable[[], Floats] | None = None,
) -> list[Floats]:
    """For each view, the inner product of text and option, averaged over its phrasings.

    Each distinct string is embedded once. The text of a `Contrast` is measured from the vector
    that `everyday` gives.
    """
    phrasings = [phrasing for view in views for phrasing in view]
    texts = list(dict.fromkeys(phrasing.text for phrasing in phrasings))
    option_sets = dict.fromkeys(phrasing.options for phrasing in phrasings)
    options = list(dict.fromkeys(option for some in option_sets for option in some))
    text_vectors = dict(zip(texts, embed_texts(texts), strict=True))
    option_vectors = dict(zip(options, embed_options(options), strict=True))

    @cache
    def matrix(some: tuple[str, ...]) -> Floats:
        return np.array([option_vectors[option] for option in some], dtype=float)

    def products(one: Phrasing) -> Floats:
        text = text_vectors[one.text]
        if everyday and isinstance(one, Contrast):
            text = text - everyday()
        return matrix(one.options) @ text

    return [np.add.reduce(list(map(products, view))) / len(view) for view in views]
