"""Scoring one batch of questions, stage by stage. This is the part that an executor spreads out."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from more_itertools import bucket
from msgspec.structs import replace
from numpy.typing import ArrayLike

from zlavi.components.base import Context
from zlavi.components.fuser import Fuser
from zlavi.components.imaginer import Imaginer
from zlavi.components.progress import Progress
from zlavi.components.registry import Registry
from zlavi.components.scorer import Scorer, Vision
from zlavi.data.arrays import Floats, Mask
from zlavi.data.errors import InputError
from zlavi.data.pictures import Imagination, Picture
from zlavi.data.questions import Question
from zlavi.data.scores import Card, Role, Scores, checked_scores
from zlavi.data.settings import Settings, catalogue
from zlavi.engine.cascade import in_doubt, stage_order
from zlavi.engine.probe import measure_spread
from zlavi.storage.cache import Cache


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
    embeddings: Floats | None = None
    imagined: defaultdict[int, list[Imagination]] = field(default_factory=lambda: defaultdict(list))
    thumbnails: dict[str, Picture] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)


class Pipeline:
    """The scorers and imaginers that some settings name. Their models stay loaded."""

    def __init__(
        self, settings: Settings, registry: Registry | None = None, progress: Progress | None = None
    ) -> None:
        """Check every name and option. No model is loaded before it is needed."""
        self.registry = registry or Registry.installed()
        cache = Cache(settings.cache_folder if settings.cache else None)
        self.context = context = Context(settings, cache, progress or Progress())
        self._spreads: dict[str, float | None] = {}
        wanted = dict.fromkeys(settings.imaginers or ["none"])
        if "none" in wanted and len(wanted) > 1:
            raise InputError("The imaginer 'none' turns vision off, so it cannot go with another.")
        self.imaginers = [
            self.registry.build("imaginer", spec, Imaginer, context)
            for spec in wanted
            if spec not in ("none", "text")
        ]
        self.scorers = [
            self.registry.build("scorer", spec, Scorer, context)
            for spec in dict.fromkeys(settings.scorers)
            if spec != "none"
        ]
        if "none" not in wanted:
            self.scorers += self.vision.scorers(self.imaginers, text="text" in wanted)
        if not self.scorers:
            raise InputError("Nothing would score the options: name a scorer or an imaginer.")

    @cached_property
    def vision(self) -> Vision:
        """The vision model."""
        settings = self.context.settings
        spec, name = settings.vision, settings.vision.partition(":")[0]
        if "/" in name and name not in (entry.full_name for entry in self.registry.entries):
            spec = f"{catalogue()['default_vision']}:{spec}"
        options = settings.options.get("vision")
        return self.registry.build("scorer", spec, Vision, self.context, options)

    def __call__(self, job: Job) -> Scored:
        """Run the cheapest scorers first, and each later role only where doubt remains."""
        questions = job.questions
        scores = Scores(
            [question.id for question in questions],
            [question.kind for question in questions],
            [len(question.options) for question in questions],
        )
        scored = Scored(scores)
        for role, scorers in self._stages.items() if questions else ():
            asked = scores.options
            if job.on_demand and job.fuser.calibrated and scores.cards:
                asked = in_doubt(scores, job.fuser.fuse(scores), role, self._stages)
            for scorer in scorers:
                started = time.perf_counter()
                self._run(scorer, job, asked, scored)
                scored.seconds[scorer.name] = time.perf_counter() - started
        if job.embed and questions:
            scored.embeddings = self._embeddings(questions)
        scored.counts = +self.context.counts
        self.context.counts.clear()
        return scored

    @cached_property
    def _stages(self) -> dict[Role, list[Scorer]]:
        by_role = bucket(self.scorers, lambda scorer: scorer.card.role)
        if any(by_role["adaptation"]):
            raise InputError("The role 'adaptation' is kept for --adapt: no scorer may declare it.")
        return {role: list(by_role[role]) for role in stage_order(list(by_role))}

    def _run(self, scorer: Scorer, job: Job, asked: Mask, scored: Scored) -> None:
        widths = asked.sum(axis=1).tolist()
        questions = {
            row: question
            if width == len(question.options)
            else question.narrowed(np.flatnonzero(asked[row]).tolist())
            for row, (question, width) in enumerate(zip(job.questions, widths, strict=True))
            if width
        }
        batch = list(questions.values())
        values = self._score(scorer, batch) if batch else []
        scored.scores.add(scorer.name, self._card(scorer, job.fuser), values, asked)
        if job.explain and batch:
            for row, imaginations in zip(questions, scorer.explain(batch), strict=True):
                scored.imagined[row] += imaginations
                self._add_thumbnails(imaginations, scored.thumbnails)

    def _score(self, scorer: Scorer, questions: list[Question]) -> Sequence[ArrayLike]:
        if scorer.caches_itself:
            return scorer.score(questions)
        keys = [replace(question, id="") for question in questions]

        def compute(missing: list[Question]) -> Iterator[dict[Question, Floats]]:
            named = dict(zip(keys, questions, strict=True))
            batch = [named[key] for key in missing]
            ids, widths = [one.id for one in batch], [len(one.options) for one in batch]
            rows = checked_scores(scorer.name, ids, widths, scorer.score(batch))
            # Rounded as the cache rounds, so that a rerun gives the very same numbers.
            yield {key: row.astype(np.float32) for key, row in zip(missing, rows, strict=True)}

        settings = self.context.settings
        identity = [scorer.fingerprint, scorer.card, settings.precision, settings.seed]
        rows = self.context.cache.arrays("scores", identity).through(keys, compute)
        if np.isnan(np.concatenate(rows)).any():
            return [np.ma.masked_invalid(row) for row in rows]
        return rows

    def _card(self, scorer: Scorer, fuser: Fuser) -> Card:
        card = scorer.card
        if card.spread or not fuser.needs_spread(card):
            return card
        if scorer.name not in self._spreads:
            self._spreads[scorer.name] = measure_spread(scorer)
        return replace(card, spread=self._spreads[scorer.name])

    def _embeddings(self, questions: list[Question]) -> Floats:
        for scorer in self.scorers:
            if (embeddings := scorer.embed(questions)) is not None:
                return embeddings
        raise InputError("Adapting needs a scorer that embeds texts, such as a sentence encoder.")

    def _add_thumbnails(self, imagined: Sequence[Imagination], found: dict[str, Picture]) -> None:
        for imagination in imagined:
            imaginer = next(one for one in self.imaginers if one.name == imagination.imaginer)
            kept = zip(imagination.pictures, imagination.weight, strict=True)
            ids = [id_ for id_, weight in kept if weight and id_ not in found]
            if ids:
                found.update(zip(ids, imaginer.thumbnails(ids), strict=True))
