"""Where a grid's header is."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from zlavi.data.cells import as_text, is_blank, width
from zlavi.engine.reading.values import folded


def keyed(header: Iterable[Any]) -> dict[str, str]:
    """Titles by a key that tells blank and repeated ones apart."""
    titles: dict[str, str] = {}
    for number, title in enumerate(map(as_text, header), start=1):
        key = title
        while is_blank(key) or key in titles:
            key = f"{key} (column {number})".strip()
        titles[key] = title
    return titles


def find_header(head: Sequence[Sequence[Any]], names: Container[str]) -> int | None:
    """The index of the row that has one of these folded names as a title.

    Only a row at the top, or under a title or an empty row, can be the header: any other cell
    that says "question" is a value.
    """
    filled = [sum(not is_blank(cell) for cell in row) for row in head]
    candidates = [
        index
        for index, (row, above) in enumerate(zip(head, [0, *filled], strict=False))
        if above < min(2, filled[index]) and any(folded(as_text(cell)) in names for cell in row)
    ]
    return max(candidates, key=lambda index: width(head[index]), default=None)
