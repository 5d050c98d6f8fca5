"""What a file format reads and writes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

Cells = Mapping[str, Any]
STANDARD_STREAM = Path("-")
HEAD_ROWS = 30
"""How far down the header is looked for."""


@dataclass(frozen=True)
class InputFile:
    """A file to read, or standard input."""

    path: Path
    find_header: Callable[[Sequence[Sequence[Any]]], int | None]
    """The index of the header among some first rows, if any: a test of how they were split."""
    encoding: str | None = None
    """The encoding that the user named."""
    legacy_encoding: str | None = None
    """One that they named for another file: it holds unless this one is Unicode."""

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once, as a pipe can."""
        return self.path == STANDARD_STREAM or not self.path.is_file()

    @property
    def name(self) -> str:
        """What messages call it."""
        return "standard input" if self.path == STANDARD_STREAM else str(self.path)


@dataclass
class Table:
    """The records of a file, or of one of its sheets."""

    records: Iterable[tuple[int, Any]]
    """Texts or mappings, each after its number in the file. They may be a stream."""
    _: KW_ONLY
    grid: bool = False
    """Whether the records are lists of cells instead, with the header among them."""
    header: Sequence[Any] | None = None
    """A grid's header, if the format keeps it apart from the records."""
    unit: str = "row"
    """What the numbers count."""
    sheet: str = ""
    hidden: bool = False
    """A hidden sheet is read only if the user names it."""
    remarks: Sequence[str] = ()
    """What the user should know of how the file was read, such as its encoding."""
    doubt: str = ""
    """Why the records may be misread. It stops the run, unless the user named the text's column."""
    style: Mapping[str, Any] = field(default_factory=dict)
    """What an output may take over, such as the delimiter. It is passed on as `Grid.style`."""


@dataclass
class Grid:
    """A table to write."""

    titles: Mapping[str, str]
    """The header's cells, by keys that tell blank and repeated ones apart."""
    rows: Callable[[], Iterator[list[Any]]]
    """Starts a fresh pass each time it is called."""
    preamble: Sequence[Sequence[Any]] = ()
    """The rows above the input's header."""
    style: Mapping[str, Any] = field(default_factory=dict)
