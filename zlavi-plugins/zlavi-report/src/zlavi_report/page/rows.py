"""A run's rows, as the page's script takes them."""

from collections.abc import Iterable

from msgspec import Struct

import zlavi
from zlavi_report.page.answers import has_classes, likeliest
from zlavi_report.page.imagination import Change
from zlavi_report.page.pictures import Album

LIKELIEST_OPTIONS = 4
LEAST_PROBABILITY = 0.005
"""The page shows whole percentages, and "<1%" for any option that it does not hold."""


class Menu(Struct, frozen=True):
    """The options of one row or, more often, of many."""

    names: tuple[str, ...]
    descriptions: tuple[str, ...]
    classes: bool
    """Whether they are labels, to be counted over the rows."""
    own: bool
    """Whether a file of examples must spell them out."""


class Row(Struct, array_like=True):
    """One row. An option goes by its place in the row's menu.

    The fields' names would be a quarter of a large page, so content.js takes them by their order.
    """

    id: str
    text: str
    word: str
    position: int | None
    attribute: str
    menu: int
    guess: tuple[int, ...]
    """The answer, or what it would be had the solver not abstained."""
    several: bool
    """Whether any number of its options can be right."""
    abstained: bool
    confidence: float | None
    right: tuple[int, ...] | None
    correct: bool | None
    ranked: list[int]
    """The options that are listed at first, then the others that have any chance."""
    listed: int
    percents: list[int]
    """The probability of each option in `ranked`."""
    votes: list[int | None]
    """The option that each scorer would choose alone, if there is a choice."""
    strips: list[tuple[int | None, int]]
    change: Change | None
    pair: int | None = None
    """Which of the competing pairs are its likeliest two labels."""
    turn: int = 0
    """Its place in review order."""


class RowMaker:
    """Makes rows, and gathers the menus and pictures that they share."""

    def __init__(self, scorers: Iterable[str]) -> None:
        """Votes will come in the order of these scorers."""
        self._scorers = list(scorers)
        self._menus: dict[Menu, int] = {}
        self.album = Album()

    @property
    def menus(self) -> list[Menu]:
        """The menus, by number."""
        return list(self._menus)

    def make(self, answer: zlavi.Answer, guess: zlavi.Answer, change: Change | None) -> Row:
        """A row that has no pair or turn yet."""
        row, fused = answer.row, answer.fused
        right = answer.gold.right if answer.gold and fused else None
        votes = [answer.vote(name) for name in self._scorers] if len(fused) > 1 else []
        notable = [
            *guess.chosen,
            *likeliest(answer, LIKELIEST_OPTIONS),
            *(right or ()),
            *(vote for vote in votes if vote is not None),
        ]
        listed = _likeliest_first(notable, fused)
        possible = (option for option, chance in enumerate(fused) if chance >= LEAST_PROBABILITY)
        ranked = list(dict.fromkeys(listed + _likeliest_first(possible, fused)))
        own = row.own_options or bool(row.word)
        menu = Menu(row.options, row.descriptions, has_classes(answer), own)
        return Row(
            id=row.id,
            text=row.text,
            word=row.word,
            position=row.position,
            attribute=row.attribute,
            menu=self._menus.setdefault(menu, len(self._menus)),
            guess=guess.chosen,
            several=answer.independent or len(answer.chosen) > 1,
            abstained=answer.abstained,
            confidence=round(answer.confidence or 0, 5) if fused else None,
            right=right,
            correct=answer.correct if fused and not answer.abstained else None,
            ranked=ranked,
            listed=len(listed),
            percents=[round(100 * fused[option]) for option in ranked],
            votes=votes,
            strips=self.album.add_row(answer, listed),
            change=change,
        )


def _likeliest_first(options: Iterable[int], fused: list[float]) -> list[int]:
    return sorted(dict.fromkeys(options), key=lambda option: -fused[option])
