"""The pictures behind the rows and the labels. The page holds each only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import nlargest
from itertools import chain, zip_longest

from msgspec import Struct

import zlavi
from zlavi_report.page.answers import has_classes

PICTURE_BYTES = 30_000_000
PICTURES_PER_LABEL = 5

Source = tuple[str, str]
"""A picture's id, and its imaginer."""
Fits = dict[Source, float]
"""How well each of some pictures fits a text."""


class Thumbnail(Struct):
    """A picture, and whom to thank for it."""

    data: bytes
    origin: str
    credit: str
    imaginer: str


class Album:
    """Numbers the pictures, and the strips that they form, as the page comes to need them."""

    def __init__(self) -> None:
        """Start empty."""
        self._pictures: dict[Source, int] = {}
        self._strips: dict[tuple[int, ...], int] = {}

    @property
    def strips(self) -> list[tuple[int, ...]]:
        """The numbers of each strip's pictures, best first."""
        return list(self._strips)

    def add_row(self, answer: zlavi.Answer, options: Iterable[int]) -> list[tuple[int | None, int]]:
        """The strip of the row's text, under None, and those of these options, if they have any."""
        kept: dict[int | None, Fits] = {option: {} for option in (None, *options)}
        for found in answer.imagined:
            if found.option in kept:
                kept[found.option].update(_matches(found))
        return [(option, self._add(fits, len(fits))) for option, fits in kept.items() if fits]

    def add_labels(self, answers: Iterable[zlavi.Answer]) -> dict[str, int]:
        """The strip of each label that brings any picture to mind."""
        return {
            label: self._add(fits, PICTURES_PER_LABEL)
            for label, fits in _fits_by_label(answers).items()
            if fits
        }

    def thumbnails(self, held: Mapping[str, zlavi.Picture]) -> list[Thumbnail | None]:
        """Each strip's best picture, then each second best, and so on while the page is light."""
        sources = list(self._pictures)
        thumbnails: list[Thumbnail | None] = [None] * len(sources)
        room = PICTURE_BYTES
        for number in dict.fromkeys(chain.from_iterable(zip_longest(*self._strips))):
            if number is None or sources[number][0] not in held:
                continue
            id_, imaginer = sources[number]
            picture = held[id_]
            room -= len(picture.data)
            if room < 0:
                break
            thumbnails[number] = Thumbnail(picture.data, picture.origin, picture.credit, imaginer)
        return thumbnails

    def _add(self, fits: Fits, most: int) -> int:
        best = nlargest(most, fits, key=fits.__getitem__)
        strip = tuple(self._pictures.setdefault(source, len(self._pictures)) for source in best)
        return self._strips.setdefault(strip, len(self._strips))


def _kept(found: zlavi.Imagination) -> Iterator[tuple[int, Source]]:
    for place, weight in enumerate(found.weight):
        if weight:
            yield place, (found.pictures[place], found.imaginer)


def _matches(found: zlavi.Imagination) -> Fits:
    return {source: found.match[place] for place, source in _kept(found)}


def _fits_by_label(answers: Iterable[zlavi.Answer]) -> dict[str, Fits]:
    """A label's own pictures if it was imagined, or else how the texts' pictures score for it."""
    own: dict[str, Fits] = {}
    scored: defaultdict[tuple[str, ...], dict[Source, list[float]]] = defaultdict(dict)
    for answer in filter(has_classes, answers):
        labels = answer.row.options
        for found in answer.imagined:
            if found.option is not None:
                own.setdefault(labels[found.option], {}).update(_matches(found))
            elif found.scores and len(found.scores[0]) == len(labels):
                scored[labels].update((source, found.scores[at]) for at, source in _kept(found))
    borrowed = {
        label: _best_for(option, scores)
        for labels, scores in scored.items()
        for option, label in enumerate(labels)
    }
    return borrowed | own


def _best_for(option: int, scores: Mapping[Source, list[float]]) -> Fits:
    best = nlargest(PICTURES_PER_LABEL, scores, key=lambda source: scores[source][option])
    return {source: scores[source][option] for source in best}
