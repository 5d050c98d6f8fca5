"""What the core offers by itself, registered like any other plugin's."""

from zlavi.components.task import Task
from zlavi.data.questions import Question, Row
from zlavi.engine.paper import PaperFuser
from zlavi.hookspecs import Factory, hookimpl

ZLAVI_API = 1


class Unworded(Task):
    """Words nothing. It serves when no plugin provides the default task."""

    def question(self, row: Row) -> Question:
        """The text and its options as they are."""
        return Question.plain(row)


@hookimpl
def zlavi_fusers() -> list[Factory]:
    """The paper's fuser, which has no fitted constant."""
    return [Factory("paper", PaperFuser, "Equations 8 and 9 of the paper", argument="weight")]
