"""Where a grid's header is."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from zlavi.data.cells import as_text, is_blank, width
from zlavi.engine.reading.values import folded


class _Candidate(NamedTuple):
    row: int
    known: int
    """How many of its cells are known titles."""
    is_set_off: bool
    """Whether it is wider than the rows above it, and they are titles or end in an empty row."""


@dataclass(frozen=True)
class Header:
    """What marks a header. All names are folded."""

    needs: Sequence[Set[str]]
    """It has one title of each of these sets."""
    known: Set[str]
    """Titles that a header may well have."""
    named: bool = False
    """Whether the user named it or its column, so that it may stand anywhere."""

    def find(self, head: Sequence[Sequence[Any]]) -> int | None:
        """The index of the header among the first rows, if they have one."""
        candidates = self._candidates(head)
        best = next(candidates, None)
        if best is None:
            return None
        # The first may be only a title such as "Review", or a note such as "Description, May".
        if "text" not in _names(head[best.row]):
            for later in candidates:
                if later.is_set_off and later.known >= best.known:
                    best = later
        return best.row

    def _candidates(self, head: Sequence[Sequence[Any]]) -> Iterator[_Candidate]:
        """A cell that says "question" is usually a value, so a lower row needs more signs."""
        widest, under_titles, after_gap = 0, True, False
        for index, row in enumerate(head):
            names = _names(row)
            if all(not needed.isdisjoint(names) for needed in self.needs):
                known = len(self.known & set(names))
                is_wider = width(row) > widest
                signs = [is_wider, under_titles, after_gap, known > 1]
                if self.named or sum(signs) >= 2:
                    yield _Candidate(index, known, is_wider and (under_titles or after_gap))
            widest = max(widest, width(row))
            under_titles = under_titles and len(names) <= 1
            after_gap = not names


def _names(row: Sequence[Any]) -> list[str]:
    return [folded(as_text(cell)) for cell in row if not is_blank(cell)]


def keyed(header: Iterable[Any]) -> dict[str, str]:
    """Titles by a key that tells blank and repeated ones apart."""
    titles: dict[str, str] = {}
    for number, title in enumerate(map(as_text, header), start=1):
        key = title
        while is_blank(key) or key in titles:
            key = f"{key} (column {number})".strip()
        titles[key] = title
    return titles
