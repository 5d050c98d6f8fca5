"""How components tell the user what is going on."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property


class Progress:
    """Shows no bars, and sends notices to the `zlavi` logger. The command line draws both."""

    batches_left: float = 0
    """How many batches like the current one follow, if the input's size is known."""

    def notice(self, message: str) -> None:
        """Say something that the user should know, such as the cost of long work."""
        logging.getLogger("zlavi").warning(message)

    def notice_once(self, message: str) -> None:
        """Say something that several components, or several batches, may come upon."""
        if message not in self._said:
            self._said.add(message)
            self.notice(message)

    @contextmanager
    def track(self, description: str, total: int | None) -> Iterator[Callable[[float], None]]:
        """Follow some work. Call the yielded function with each number of steps done."""
        yield lambda _steps: None

    @cached_property
    def _said(self) -> set[str]:
        return set()
