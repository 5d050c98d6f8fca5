"""From a table's rows to items."""

from collections.abc import Iterator
from functools import lru_cache

from zlavi.data.cells import shown
from zlavi.data.errors import InputError
from zlavi.data.questions import Gold, Item, Row
from zlavi.data.tables import Cells
from zlavi.engine.reading.columns import Columns, Layout
from zlavi.engine.reading.opening import Rows
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.values import tidy


def items_of(
    table: Rows, columns: Columns, labels: Options, *, multi_label: bool
) -> Iterator[Item]:
    """A stream of items. A header is checked at once, before any model is loaded."""
    try:
        fixed = columns.layout(table.titles) if table.titles else None
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error

    @lru_cache(maxsize=256)
    def layout_of(keys: tuple[str, ...]) -> Layout:
        return columns.layout({key: str(key) for key in keys})

    def items() -> Iterator[Item]:
        for count, (number, cells) in enumerate(table.cells, start=1):
            try:
                layout = fixed or layout_of(tuple(cells))
                item = _item(cells, layout, labels, count, multi_label=multi_label)
            except InputError as error:
                raise table.fault(number, error) from error
            yield item

    return items()


def _item(cells: Cells, layout: Layout, labels: Options, count: int, *, multi_label: bool) -> Item:
    fields = {field: cells.get(key) for field, key in layout.keys.items()}
    text = tidy(fields["text"])
    options = labels
    if layout.option_keys:
        options = Options.in_columns(map(cells.get, layout.option_keys), layout.letters)
    elif "choices" in fields:
        options = Options.in_cell(fields["choices"], fields.get("definitions"))
    elif "definitions" in fields:
        options = Options.in_cell(fields["definitions"])
    if not options.names:
        options = labels
    if text and not options.names:
        raise InputError(
            "There is nothing to choose from. Give labels (--label or --labels), or choices in "
            "the row."
        )
    word = tidy(fields.get("word", ""))
    row = Row(
        tidy(fields.get("id", "")) or str(count),
        text,
        options.names,
        options.descriptions,
        options.own,
        word,
        _position(tidy(fields.get("position")), text) if word and text else None,
        tidy(fields.get("property", "")),
    )
    has_gold = "gold" in fields and options.names
    right = options.right(fields["gold"], several=multi_label) if has_gold else ()
    return Item(row, Gold(right) if right else None, cells)


def _position(given: str, text: str) -> int | None:
    if not given:
        return None
    words = len(text.split())
    if given not in map(str, range(words)):
        raise InputError(
            f"The position {shown(given)} is not one of the text's words, which count from 0 to "
            f"{words - 1}."
        )
    return int(given)
