"""Task adapters."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from zlavi.components.base import Component
from zlavi.data.errors import InputError
from zlavi.data.questions import Item, Question, Row
from zlavi.engine.metrics import Tally


class Task(Component, ABC):
    """Words rows for every family of model, and may bring a data set of its own."""

    @abstractmethod
    def question(self, row: Row) -> Question:
        """Word one row."""

    def plan(self, row: Row) -> str:
        """One line for the user on how it reads this row's labels, if there is anything to say."""
        return ""

    def items(self) -> Iterable[Item]:
        """The task's own data set, as a stream or a list."""
        raise InputError(f"The task {self.name!r} has no data of its own: give texts or --input.")

    def tally(self) -> Tally:
        """An empty tally of the task's metrics."""
        return Tally()
