"""What a solver has learnt of one set of labels."""

from collections.abc import Mapping
from dataclasses import dataclass

from zlavi.components.fuser import Fuser
from zlavi.components.learner import Learner
from zlavi.data.results import Validation
from zlavi.data.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """It takes the place of the labels in `Solver.solve`, for a solver with the same scorers."""

    labels: Mapping[str, str]
    """Each label's description, or ""."""
    settings: Settings
    """To save: with the fitted options and the models' revisions, and with no secret."""
    task: str | None = None
    fuser: Fuser | None = None
    """As the examples left it. By default it is the solver's."""
    learner: Learner | None = None
    validation: Validation | None = None
