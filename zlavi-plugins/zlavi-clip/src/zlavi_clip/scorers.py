"""The vision side's two scorers: through pictures, and without."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, get_args

import numpy as np
from msgspec.structs import replace

import zlavi
from zlavi_clip.selection import Selector, Side
from zlavi_clip.space import Space
from zlavi_torch import all_in_english, has_english_options

Found = TypeVar("Found")
Views = list[tuple[zlavi.Phrasing, ...]]
# Each caption costs a pass through the text tower, so only the likeliest options get one.
# Properties need the longer list: the encoders that choose it know little of them.
_TEXT_SHORTLIST, _PICTURE_SHORTLIST = 12, 8
_KEYWORD_COST = 2
_MULTILINGUAL = re.compile("siglip2|xlm|multilingual|i18n|nllb", re.IGNORECASE)


@dataclass
class TextScorer(zlavi.Scorer):
    """Compares text and captions with the text tower alone: the control of the paper's Table 5."""

    space: Space
    caches_itself = True

    @property
    def card(self) -> zlavi.Card:
        """The vision model's, in another role."""
        return replace(self.space.card, role="vision-text", shortlist=_TEXT_SHORTLIST)

    def suits(self, question: zlavi.Question) -> bool:
        """Most vision models read only English."""
        return all_in_english(question) or _reads_any_language(self.space)

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """Average over each question's captions."""
        views, space = [_captions(one, unpictured=True) for one in questions], self.space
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
        """The vision model's. Pictures that are found by keyword cost next to nothing."""
        cost = _KEYWORD_COST if self.selector.by_keyword else None
        return replace(self.space.card, cost=cost, shortlist=_PICTURE_SHORTLIST)

    def suits(self, question: zlavi.Question) -> bool:
        """Keywords are searched in any language, but captions go through the text tower."""
        readable = has_english_options if self.selector.by_keyword else all_in_english
        return readable(question) or _reads_any_language(self.space)

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """An option that lacks pictures, or whose text does, is masked."""
        rows = _by_side(questions, self._score)
        return [np.ma.masked_invalid(row) if np.isnan(row).any() else row for row in rows]

    def explain(self, questions: Sequence[zlavi.Question]) -> list[list[zlavi.Imagination]]:
        """Every candidate with its scores, whose weighted sum is the question's score."""
        return _by_side(questions, self._explain)

    def _score(self, views: Views, side: Side) -> list[zlavi.Floats]:
        def imagined(texts: list[str]) -> list[zlavi.Floats]:
            return [selection.mean for selection in self.selector.select(texts, side)]

        counterparts = partial(self.selector.counterparts, side=side)
        if side == "text":
            return zlavi.similarities(views, imagined, counterparts)
        return zlavi.similarities(views, counterparts, imagined)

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
        vectors = dict(zip(texts, self.selector.counterparts(texts, side), strict=True))

        explained: list[list[zlavi.Imagination]] = [[] for _ in views]
        for selection in self.selector.select(list(uses), side):
            for (row, option), each in uses[selection.text].items():
                against = np.mean([[vectors[text] for text in some] for some in each], axis=0)
                share = len(each) / len(views[row])
                explained[row] += selection.imaginations(against, option, share)
        return [sorted(found, key=lambda one: one.option or 0) for found in explained]


def _reads_any_language(space: Space) -> bool:
    """The paper's plain method never asked."""
    return not space.vision.refine or bool(_MULTILINGUAL.search(space.model))


def _captions(question: zlavi.Question, *, unpictured: bool) -> tuple[zlavi.Phrasing, ...]:
    """The captions of one sort, or all of them if there are none of it."""
    wanted = (one for one in question.captions if isinstance(one, zlavi.Unpictured) == unpictured)
    return tuple(wanted) or question.captions


def _by_side(
    questions: Sequence[zlavi.Question], handle: Callable[[Views, Side], list[Found]]
) -> list[Found]:
    """Handle the questions that picture their text, then those that picture their options."""
    found: dict[int, Found] = {}
    for side in get_args(Side):
        rows = [row for row, question in enumerate(questions) if question.pictured == side]
        if rows:
            views = [_captions(questions[row], unpictured=False) for row in rows]
            found.update(zip(rows, handle(views, side), strict=True))
    return [found[row] for row in range(len(questions))]
