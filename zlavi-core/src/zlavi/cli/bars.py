"""Progress bars on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Self

from rich import progress
from rich.console import Console

from zlavi.cli.display import literal
from zlavi.components.progress import Progress


class Bars(Progress):
    """One bar for each piece of work under way."""

    def __init__(self) -> None:
        """Bars appear only on a terminal. Notices always do."""
        console = Console(stderr=True)
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )

    def __enter__(self) -> Self:
        """Start drawing."""
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Clear the bars."""
        self._bars.stop()

    def notice(self, message: str) -> None:
        """Print a line above the bars."""
        self._bars.console.print(literal(message, "yellow"), soft_wrap=True)

    @contextmanager
    def track(self, description: str, total: int | None) -> Iterator[Callable[[float], None]]:
        """Show a bar until the block ends."""
        task = self._bars.add_task(description, total=total)
        try:
            yield partial(self._bars.advance, task)
        finally:
            self._bars.remove_task(task)
