"""File formats."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from zlavi.components.base import Component
from zlavi.data.errors import InputError
from zlavi.data.tables import Cells, Grid, InputFile, Table


class Format(Component):
    """Reads files whose names end in its name, writes them, or both."""

    def read(self, file: InputFile) -> Iterable[Table]:
        """The file's table, or one for each sheet. A file may be read more than once."""
        raise InputError(f"Cannot read {file.name}: the format {self.name!r} is only written.")

    def check(self, grid: Grid) -> None:
        """Before the work, raise `InputError` for an input that `write` would refuse after it."""

    def write(self, path: Path, grid: Grid) -> None:
        """Write the rows with their answers to a draft, which then takes the output's place."""
        raise NotImplementedError


class StreamingFormat(Format, ABC):
    """A format that writes each row as it comes, as a mapping that may hold others."""

    @abstractmethod
    def writer(self, file: IO[bytes]) -> AbstractContextManager[Callable[[Cells], None]]:
        """A function that writes one row. It takes the place of `write`."""
