"""The vision side's two scorers: through pictures, and without."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar, get_args

import numpy as np
from msgspec.structs import replace

import zlavi
from zlavi_clip.selection import Selector, Side
from zlavi_clip.space import Space

Found = TypeVar("Found")
Views = list[tuple[zlavi.Phrasing, ...]]


@dataclass
class TextScorer(zlavi.Scorer):
    """Compares text and captions with the text tower alone: the control of the paper's Table 5."""

    space: Space
    caches_itself = True

    @property
    def card(self) -> zlavi.Card:
        """The vision model's, in another role."""
        return replace(self.space.card, role="vision-text")

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """Average over each question's captions."""
        views, space = [question.captions for question in questions], self.space
        everyday = (lambda: space.everyday) if space.vision.refine else None
        return zlavi.similarities(views, space.queries, space.queries, everyday)

    def embed(self, questions: Sequence[zlavi.Question]) -> zlavi.Floats:
        """The text tower's embedding of each question's text."""
        return self.space.queries([question.text for question in questions])


@dataclass
class PictureScorer(zlavi.Scorer):
    """Equation 6: one side of each caption pair is replaced by the pictures that it calls up."""

    space: Space
    selector: Selector
    caches_itself = True

    @property
    def card(self) -> zlavi.Card:
        """The vision model's."""
        return self.space.card

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """An option that lacks pictures, or whose text does, is masked."""
        rows = _by_side(questions, self._score)
        return [np.ma.masked_invalid(row) if np.isnan(row).any() else row for row in rows]

    def explain(self, questions: Sequence[zlavi.Question]) -> list[list[zlavi.Imagination]]:
        """Every candidate with its scores, whose weighted sum is the question's score."""
        return _by_side(questions, self._explain)

    def _score(self, views: Views, side: Side) -> list[zlavi.Floats]:
        def imagined(texts: list[str]) -> list[zlavi.Floats]:
            return [pool.mean for pool in self.selector.pools(texts, side)]

        if side == "text":
            return zlavi.similarities(views, imagined, self.selector.with_constant)
        return zlavi.similarities(views, self.selector.with_constant, imagined)

    def _explain(self, views: Views, side: Side) -> list[list[zlavi.Imagination]]:
        # For each pictured text: where it is used, and what its pictures are compared with there.
        uses: defaultdict[str, defaultdict[tuple[int, int | None], list[tuple[str, ...]]]]
        uses = defaultdict(lambda: defaultdict(list))
        for row, view in enumerate(views):
            for phrasing in view:
                if side == "text":
                    uses[phrasing.text][row, None].append(phrasing.options)
                else:
                    for index, caption in enumerate(phrasing.options):
                        uses[caption][row, index].append((phrasing.text,))
        compared = (some for places in uses.values() for each in places.values() for some in each)
        texts = list({text for some in compared for text in some})
        vectors = dict(zip(texts, self.selector.with_constant(texts), strict=True))

        explained: list[list[zlavi.Imagination]] = [[] for _ in views]
        for pool in self.selector.pools(list(uses), side):
            for (row, option), each in uses[pool.text].items():
                against = np.mean([[vectors[text] for text in some] for some in each], axis=0)
                explained[row] += pool.imaginations(against, option, len(each) / len(views[row]))
        return [sorted(found, key=lambda one: one.option or 0) for found in explained]


def _by_side(
    questions: Sequence[zlavi.Question], handle: Callable[[Views, Side], list[Found]]
) -> list[Found]:
    """Handle the questions that picture their text, then those that picture their options."""
    found: dict[int, Found] = {}
    for side in get_args(Side):
        if views := {
            row: one.captions for row, one in enumerate(questions) if one.pictured == side
        }:
            found.update(zip(views, handle(list(views.values()), side), strict=True))
    return [found[row] for row in range(len(questions))]
