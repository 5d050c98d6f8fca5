"""A solver that knows its labels."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from zlavi.components.registry import Registry
from zlavi.data.cells import listed
from zlavi.data.results import Result
from zlavi.data.settings import catalogue
from zlavi.engine.lesson import Lesson
from zlavi.engine.reading import Data
from zlavi.engine.request import Request
from zlavi.engine.solver import Solver


@dataclass(frozen=True, repr=False)
class Classifier:
    """A solver, and what it has learnt of one set of labels."""

    solver: Solver
    lesson: Lesson

    @property
    def labels(self) -> list[str]:
        """The labels that it can give."""
        return list(self.lesson.labels)

    def solve(self, data: Data, **request: Unpack[Request]) -> Result:
        """As `Solver.solve`. Each row's answer depends on that row alone."""
        return self.solver.solve(data, self.lesson, **request)

    def __repr__(self) -> str:
        """Its first labels."""
        return f"<Classifier: {listed(self.labels)}>"


def load_classifier(
    path: str | os.PathLike[str], *, registry: Registry | None = None, **settings: Any
) -> Classifier:
    """Load what `zlavi learn` saved. `settings` say how to run it, such as on which `device`."""
    registry = registry or Registry.installed()
    load = registry.find("loader", catalogue()["classifier_loader"]).load()
    classifier: Classifier = load(Path(path), registry=registry, **settings)
    return classifier
