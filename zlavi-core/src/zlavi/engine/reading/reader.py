"""Reading the user's rows, and finding what is wrong with them before the work."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from more_itertools import consume, spy

from zlavi.components.base import Context
from zlavi.components.registry import Registry
from zlavi.data.cells import shown
from zlavi.data.errors import InputError
from zlavi.data.questions import Item
from zlavi.engine.formats import Formats
from zlavi.engine.reading import fields
from zlavi.engine.reading.columns import Columns
from zlavi.engine.reading.items import Pass
from zlavi.engine.reading.labels import Labels, read_labels
from zlavi.engine.reading.opening import Data, Input
from zlavi.engine.reading.options import Options
from zlavi.engine.reading.source import Source
from zlavi.engine.reading.statement import statement, unknown_gold


def read(
    data: Data,
    labels: Labels | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    multi_label: bool = False,
    task: str | None = None,
    examples: Source | None = None,
    encoding: str | None = None,
    registry: Registry | None = None,
    context: Context | None = None,
) -> Source:
    """The user's rows. `columns` maps a field, such as "text", to its column's name.

    All but a stream are checked in a first pass. `task` is the task, if the user named one.
    `examples`, from `read_examples`, bring their labels.
    """
    formats = Formats(registry, context)
    shared = Options()
    if examples:
        shared = examples.labels
    elif labels is not None:
        shared = read_labels(labels, encoding=encoding, registry=registry, context=context)
    chosen = fields.chosen_names(columns or {})
    # The gold column that the user named may be the examples' alone.
    optional = {"gold"} & examples.named if examples else set()
    finder = Columns(chosen, bool(shared.names), has_task=task is not None, optional=optional)
    number = fields.header_number(chosen)
    opened = Input(data, finder.header, formats, chosen.get("sheet"), number, encoding)
    for hint in _hints(data, shared):
        formats.context.progress.notice(hint)
    return Reader(opened, finder, shared, multi_label, task).source()


@dataclass
class Reader:
    """Makes items of an input, and tells the user what it took."""

    opened: Input
    columns: Columns
    labels: Options
    multi_label: bool
    task: str | None = None

    def source(self) -> Source:
        """Check all that can be read twice."""
        reading = self.start()
        self._refuse_idle_choices(reading)
        items: Iterable[Item]
        if self.opened.is_stream:
            _, items = spy(self._stream(reading))  # Its first row settles the columns.
            self._state(reading)
        else:
            consume(iter(reading))
            self._state(reading)
            self._report_gold(reading)
            items = _Again(self, reading.findings.rows)
        formats, named = self.opened.formats, self.columns.named
        return Source(items, formats, reading.rows, self.labels, named, self.multi_label)

    def start(self) -> Pass:
        """A new pass over the rows."""
        return Pass(self.opened.rows(), self.columns, self.labels, multi_label=self.multi_label)

    def _stream(self, reading: Pass) -> Iterator[Item]:
        yield from reading
        self._report_gold(reading)

    def _refuse_idle_choices(self, reading: Pass) -> None:
        opened, name = self.opened, reading.rows.name
        if opened.sheet and not reading.rows.sheet and "sheet" not in self.columns.optional:
            raise InputError(f"{name} has no sheets, so --column sheet= has no effect.")
        if opened.header_number is not None and reading.rows.header_number is None:
            raise InputError(f"{name} has no header row, so --column header= has no effect.")

    def _state(self, reading: Pass) -> None:
        layout = self.columns.first
        if layout and (self.opened.is_table or layout.passed_over or len(layout.texts) > 1):
            self.opened.formats.context.progress.notice(statement(reading, layout, self.task))

    def _report_gold(self, reading: Pass) -> None:
        findings, context = reading.findings, self.opened.formats.context
        if not findings.unknown:
            return
        is_wanted = "gold" in self.columns.named and not self.opened.is_stream
        if is_wanted and not findings.gold:
            raise InputError(unknown_gold(reading))
        context.counts["unknown gold values"] = findings.unknown
        context.progress.notice(f"{unknown_gold(reading)} Such rows count as having no gold.")


@dataclass
class _Again:
    """Items that are read anew each time, so that memory stays flat."""

    reader: Reader
    size: int

    def __iter__(self) -> Iterator[Item]:
        return iter(self.reader.start())

    def __len__(self) -> int:
        return self.size


def _hints(data: Data, labels: Options) -> Iterator[str]:
    text = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    if isinstance(text, str) and os.path.isfile(text):  # noqa: PTH113 (a long text is no error)
        yield (
            f"{shown(text)} is taken as a text. To read the file of that name, use --input, or a "
            "pathlib.Path in Python."
        )
    if len(labels.names) == 1 and "," in labels.names[0]:
        yield f"{shown(labels.names[0])} is taken as one label. For several, give each on its own."
