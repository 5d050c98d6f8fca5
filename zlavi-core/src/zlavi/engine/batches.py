"""What travels between the solver and the pipeline."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from zlavi.components.fuser import Fuser
from zlavi.data.arrays import Floats
from zlavi.data.beliefs import Beliefs
from zlavi.data.pictures import Imagination, Picture
from zlavi.data.questions import Item, Question
from zlavi.data.scores import Scores


@dataclass(frozen=True)
class Job:
    """A batch of questions, and what is wanted for it."""

    questions: list[Question]
    fuser: Fuser
    on_demand: bool
    explain: bool = False
    embed: bool = False


@dataclass
class Scored:
    """All that a job found. It is complete, since a worker's cache may be on another machine."""

    scores: Scores
    embeddings: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    imagined: defaultdict[int, list[Imagination]] = field(default_factory=lambda: defaultdict(list))
    thumbnails: dict[str, Picture] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        """Add the time that a block takes to a scorer's."""
        started = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - started


@dataclass
class Batch:
    """Some items on their way to answers. All arrays run through `asked`."""

    items: list[Item]
    questions: list[Question]
    scored: Scored
    beliefs: Beliefs

    @cached_property
    def asked(self) -> list[Item]:
        """The items whose text is not empty."""
        return [item for item in self.items if not item.row.is_empty]

    def __len__(self) -> int:
        """The number of items."""
        return len(self.items)


def beliefs_of(scores: Scores, fuser: Fuser) -> Beliefs:
    """A fuser's beliefs, without troubling it with a batch of no rows."""
    return fuser.beliefs(scores) if scores.ids else Beliefs(np.zeros((0, 0)), np.zeros(0))
