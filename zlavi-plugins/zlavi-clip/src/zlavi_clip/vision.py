"""What both back ends share: a vision-text model's scorers."""

from collections.abc import Sequence

import zlavi
from zlavi_clip.scorers import PictureScorer, TextScorer
from zlavi_clip.selection import Selector
from zlavi_clip.space import Space
from zlavi_clip.towers import Towers


class VisionModel(Towers, zlavi.Vision):
    """Scores with the pictures that match best, and with the text tower alone."""

    def scorers(self, imaginers: Sequence[zlavi.Imaginer], *, text: bool) -> list[zlavi.Scorer]:
        """The text-to-text scorer, if wanted, and the picture scorer, if there are imaginers."""
        scorers: list[zlavi.Scorer] = []
        if text or self.refine:
            scorers.append(TextScorer(Space(self)).within(self.context, "vision-text"))
        if imaginers:
            scorer = PictureScorer(Space(self), self._selector(imaginers))
            scorers.append(scorer.within(self.context, "pictures"))
        return scorers

    def imagine(self, text: str, imaginers: Sequence[zlavi.Imaginer]) -> list[zlavi.Imagination]:
        """The candidates for one text."""
        (selection,) = self._selector(imaginers).select([text], "text")
        return list(selection.imaginations())

    def _selector(self, imaginers: Sequence[zlavi.Imaginer]) -> Selector:
        return Selector(Space(self), imaginers, self.keep, self.refine)
