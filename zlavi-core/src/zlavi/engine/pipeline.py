"""Scoring one batch of questions, stage by stage. This is the part that an executor spreads out."""

import dataclasses
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from msgspec import UNSET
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
from zlavi.data.scores import Card, Scores, checked_scores
from zlavi.data.settings import Settings, catalogue
from zlavi.engine.batches import Job, Scored
from zlavi.engine.cascade import stages, worth_asking
from zlavi.engine.probe import measure_spread
from zlavi.engine.threads import one_numpy_thread
from zlavi.storage.cache import Cache


class Pipeline:
    """The scorers and imaginers that some settings name. Their models stay loaded."""

    def __init__(
        self, settings: Settings, registry: Registry, progress: Progress | None = None
    ) -> None:
        """Check every name and option. No model is loaded before it is needed."""
        cache = Cache(settings.cache_folder if settings.cache else None)
        self.context = Context(settings, cache, progress or Progress(), registry=registry)
        self.lock = threading.RLock()
        """Threads take turns: components share their counts, and tokenizers are not safe."""
        self._registry = registry
        self._spreads: dict[str, float | None] = {}
        wanted = dict.fromkeys(settings.imaginers or ["none"])
        if "none" in wanted and len(wanted) > 1:
            raise InputError("The imaginer 'none' turns vision off, so it cannot go with another.")
        self.scorers = [
            registry.build("scorer", spec, Scorer, self.context)
            for spec in dict.fromkeys(settings.scorers)
            if spec != "none"
        ]
        self.context.embedder = next((one for one in self.scorers if one.embeds), None)
        self.imaginers = [
            registry.build("imaginer", spec, Imaginer, self.context)
            for spec in wanted
            if spec not in ("none", "text")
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
        if "/" in name and name not in (entry.full_name for entry in self._registry.entries):
            spec = f"{catalogue()['default_vision']}:{spec}"
        options = settings.options.get("vision")
        return self._registry.build("scorer", spec, Vision, self.context, options)

    def __call__(self, job: Job) -> Scored:
        """Run the cheapest scorers first, and each later stage only where doubt remains."""
        questions = job.questions
        scores = Scores(
            [question.id for question in questions],
            [question.kind for question in questions],
            [len(question.options) for question in questions],
            [question.scheme for question in questions],
            multi_label=self.context.settings.multi_label,
        )
        scored = Scored(scores)
        with self.lock, one_numpy_thread():
            focused = questions
            for scorer in self.scorers if questions else ():
                with scored.timing(scorer.name):
                    focused = list(scorer.focus(focused))
            job = dataclasses.replace(job, questions=focused)
            for scorer, asked in self._turns(job, scores):
                with scored.timing(scorer.name):
                    self._run(scorer, job, asked, scored)
            scored.seconds = {name: scored.seconds[name] for name in scores.cards}
            if job.embed and questions:
                scored.embeddings = self._embeddings(questions)
            scored.counts = +self.context.counts
            self.context.counts.clear()
        return scored

    def _turns(self, job: Job, scores: Scores) -> Iterator[tuple[Scorer, Mask]]:
        """Each scorer in turn, with the options that it should see."""
        fuser = job.fuser.within(self.context)
        suited = {
            scorer.name: np.array([[scorer.suits(one)] for one in job.questions], bool)
            for scorer in self.scorers
        }
        # A row that suits none of them is better guessed at than left blank.
        orphans = ~np.any(list(suited.values()), axis=0)
        suited = {name: rows | orphans for name, rows in suited.items()}
        for stage in stages(scorer for scorer in self.scorers if suited[scorer.name].any()):
            # Settled before any of them votes, so that the order within a stage cannot matter.
            wanted = [
                worth_asking(scores, fuser, scorer.card) if job.on_demand else scores.options
                for scorer in stage
            ]
            for scorer, options in zip(stage, wanted, strict=True):
                yield scorer, options & suited[scorer.name]

    def _run(self, scorer: Scorer, job: Job, asked: Mask, scored: Scored) -> None:
        questions = {}
        for row, width in enumerate(asked.sum(axis=1).tolist()):
            question = job.questions[row]
            if width == len(question.options):
                questions[row] = question
            elif width:
                questions[row] = question.narrowed(np.flatnonzero(asked[row]).tolist())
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
        # What only the fuser and the cascade read is no part of a key.
        keys = [replace(question, id="", scheme=UNSET, is_excerpt=UNSET) for question in questions]
        card = replace(scorer.card, cost=UNSET, shortlist=UNSET)

        def compute(missing: list[Question]) -> Iterator[dict[Question, Floats]]:
            named = dict(zip(keys, questions, strict=True))
            batch = [named[key] for key in missing]
            ids, widths = [one.id for one in batch], [len(one.options) for one in batch]
            rows = checked_scores(scorer.name, ids, widths, scorer.score(batch))
            # Rounded as the cache rounds, so that a rerun gives the very same numbers.
            yield {key: row.astype(np.float32) for key, row in zip(missing, rows, strict=True)}

        settings = self.context.settings
        identity = [scorer.fingerprint, card, settings.precision, settings.seed]
        rows = self.context.cache.arrays("scores", identity).through(keys, compute)
        if np.isnan(np.concatenate(rows)).any():
            return [np.ma.masked_invalid(row) for row in rows]
        return rows

    def _card(self, scorer: Scorer, fuser: Fuser) -> Card:
        card = scorer.card
        if card.spread or not fuser.needs_spread(card):
            return card
        if scorer.name not in self._spreads:
            self._spreads[scorer.name] = measure_spread(scorer.name, partial(self._score, scorer))
        return replace(card, spread=self._spreads[scorer.name])

    def _embeddings(self, questions: list[Question]) -> Floats:
        for scorer in self.scorers:
            if (embeddings := scorer.embed(questions)) is not None:
                return embeddings
        raise InputError("Learning needs a scorer that embeds texts, such as a sentence encoder.")

    def _add_thumbnails(self, imagined: Sequence[Imagination], found: dict[str, Picture]) -> None:
        for imagination in imagined:
            imaginer = next(one for one in self.imaginers if one.name == imagination.imaginer)
            kept = zip(imagination.pictures, imagination.weight, strict=True)
            ids = [id_ for id_, weight in kept if weight and id_ not in found]
            if ids:
                found.update(zip(ids, imaginer.thumbnails(ids), strict=True))
