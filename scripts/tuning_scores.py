"""Raw scores of the default models on a tuning set. The cache makes a second call quick."""

from dataclasses import dataclass

import numpy as np

import zlavi
from zlavi.data.scores import SHORTLIST
from zlavi.engine.cascade import within_reach
from zlavi.engine.pipeline import Job, Pipeline

# The costly scorers see only the start of each set, which is in random order.
COSTLY_ROWS = 120


@dataclass
class Scored:
    """A tuning set with every scorer's scores."""

    name: str
    kind: str
    scores: zlavi.Scores
    right: zlavi.Indices
    embeddings: zlavi.Floats
    questions: list[zlavi.Question]


class Scoring:
    """The scorers of `--preset best`, with nothing skipped for being sure."""

    def __init__(self, *, costly: bool = True) -> None:
        """Without `costly`, only the default preset's scorers run."""
        self.cheap = Pipeline(zlavi.Settings.from_preset("fast"))
        best = Pipeline(zlavi.Settings.from_preset("best", imaginers="none")).scorers
        self.costly = [one for one in best if costly and one.card.role in SHORTLIST]
        self.task = self.cheap.registry.build("task", "auto", zlavi.Task, self.cheap.context)
        self._fuser = self.cheap.registry.build("fuser", "paper", zlavi.Fuser, self.cheap.context)

    def __call__(self, name: str, items: list[zlavi.Item]) -> Scored:
        """Score one set."""
        questions = [self.task.question(item.row) for item in items]
        found = self.cheap(Job(questions, self._fuser, on_demand=False, embed=True))
        scores, asked = found.scores, found.scores.options.copy()
        if questions[0].kind == "topic":
            likeliest = scores.softmax(scores.filled("sbert"))
            asked = within_reach(asked, likeliest, np.inf, min(SHORTLIST, key=SHORTLIST.get))
        asked[COSTLY_ROWS:] = False
        narrowed = [
            question.narrowed(np.flatnonzero(kept).tolist())
            for question, kept in zip(questions[:COSTLY_ROWS], asked, strict=False)
        ]
        for scorer in self.costly:
            scores.add(scorer.name, scorer.card, scorer.score(narrowed), asked)
        right = np.array([item.gold.right[0] for item in items])
        return Scored(name, questions[0].kind, scores, right, found.embeddings, questions)
