"""From a table's rows to items."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from more_itertools import spy

from zlavi.data.cells import listed, shown
from zlavi.data.errors import InputError
from zlavi.data.questions import Gold, Item, Row
from zlavi.data.tables import HEAD_ROWS, Cells
from zlavi.engine.reading.columns import Columns
from zlavi.engine.reading.fields import Layout
from zlavi.engine.reading.gold import UnknownGoldError, gold_of
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.rows import Rows
from zlavi.engine.reading.values import number_in, tidy

_MOST_LAYOUTS = 256
_MOST_UNKNOWN = 5


@dataclass
class Findings:
    """What a pass over the rows has met."""

    rows: int = 0
    short: int = 0
    """Rows with fewer cells than the header."""
    gold: int = 0
    unknown: int = 0
    """Rows whose gold value is none of the options."""
    first_unknown: dict[str, int] = field(default_factory=dict)
    """The first few such values, each with its row's number."""


class Pass:
    """One pass over the rows, as items. The columns are settled at once."""

    def __init__(self, rows: Rows, columns: Columns, labels: Options, *, multi_label: bool) -> None:
        """Read the header and a few rows."""
        self.rows, self.labels, self.findings = rows, labels, Findings()
        self._columns, self._multi_label = columns, multi_label
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._fixed: Layout | None = None
        if rows.doubt and "text" not in columns.chosen:
            raise InputError(f"{rows.name}: {rows.doubt}")
        if rows.titles:
            head, rows.cells = spy(rows.cells, HEAD_ROWS)
            sample, was_picked = [cells for _, cells in head], bool(rows.header_number)
            try:
                self._fixed = columns.layout(rows.titles, sample, may_be_data=was_picked)
            except InputError as error:
                raise InputError(f"{rows.name}: {error}") from error

    def __iter__(self) -> Iterator[Item]:
        """Each row's item."""
        for number, cells in self.rows.cells:
            self.findings.rows += 1
            try:
                item = self._item(number, cells, self._layout(cells))
            except InputError as error:
                raise self.rows.fault(number, error) from error
            yield item

    def gold_cells(self) -> Iterator[Any]:
        """The gold of the rows that have no options of their own, in place of the items."""
        for number, cells in self.rows.cells:
            try:
                layout = self._layout(cells)
            except InputError as error:
                raise self.rows.fault(number, error) from error
            if "gold" in layout.keys and not layout.has_options:
                yield cells.get(layout.keys["gold"])

    def _layout(self, cells: Cells) -> Layout:
        if self._fixed:
            return self._fixed
        keys = tuple(cells)
        if keys not in self._layouts:
            if len(self._layouts) == _MOST_LAYOUTS:
                self._layouts.clear()
            self._layouts[keys] = self._columns.layout({key: str(key) for key in keys}, [cells])
        return self._layouts[keys]

    def _item(self, number: int, cells: Cells, layout: Layout) -> Item:
        if len(cells) < len(self.rows.titles):
            self._accept_short(cells, layout)
        fields = {name: cells.get(key) for name, key in layout.keys.items()}
        text = _text(cells, layout)
        options = self._options(cells, fields, layout)
        if text and not options.names:
            raise InputError(
                "There is nothing to choose from. Give labels (--label or --labels), or choices "
                "in the row."
            )
        word = _tidy_field(fields, "word")
        row = Row(
            _tidy_field(fields, "id") or str(self.findings.rows),
            text,
            options.names,
            options.descriptions,
            options.own,
            word,
            _position(_tidy_field(fields, "position"), text) if word and text else None,
            _tidy_field(fields, "property"),
        )
        has_gold = "gold" in fields and options.names
        return Item(row, self._gold(number, fields["gold"], options) if has_gold else None, cells)

    def _accept_short(self, cells: Cells, layout: Layout) -> None:
        """Programs leave out a row's last empty cells, but a row with no text is a broken one."""
        if cells.keys().isdisjoint(layout.texts):
            raise InputError(
                f"Expected {len(self.rows.titles)} cells, but found {len(cells)}: "
                f"{listed(cells.values())}. A cell that holds a line break needs double quotes."
            )
        self.findings.short += 1

    def _options(self, cells: Cells, fields: Cells, layout: Layout) -> Options:
        if layout.option_keys:
            own = Options.in_columns(map(cells.get, layout.option_keys), layout.letters)
        elif "choices" in fields:
            own = Options.in_cell(fields["choices"], fields.get("definitions"))
        elif "definitions" in fields:
            own = Options.in_cell(fields["definitions"])
        else:
            return self.labels
        return own if own.names else self.labels

    def _gold(self, number: int, cell: Any, options: Options) -> Gold | None:
        """A mistyped value costs its row the gold, not the run its answers."""
        findings = self.findings
        try:
            gold = gold_of(cell, options, multi_label=self._multi_label)
        except UnknownGoldError as error:
            findings.unknown += 1
            if len(findings.first_unknown) < _MOST_UNKNOWN:
                findings.first_unknown.setdefault(error.args[0], number)
            return None
        findings.gold += gold is not None
        return gold


def _text(cells: Cells, layout: Layout) -> str:
    if len(layout.texts) == 1:
        return tidy(cells.get(layout.texts[0]))
    parts = (tidy(cells.get(key)) for key in layout.texts)
    return tidy("\n".join(filter(None, parts)))


def _tidy_field(fields: Cells, name: str) -> str:
    return tidy(fields[name]) if name in fields else ""


def _position(given: str, text: str) -> int | None:
    if not given:
        return None
    words, position = len(text.split()), number_in(given)
    if position is None or position not in range(words):
        raise InputError(
            f"The position {shown(given)} is not one of the text's words, which count from 0 to "
            f"{words - 1}."
        )
    return int(position)
