"""The Python API: from rows to answers."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Unpack

from more_itertools import spy
from msgspec import to_builtins
from msgspec.structs import replace

from zlavi.components.executor import Executor
from zlavi.components.fuser import Fuser
from zlavi.components.progress import Progress
from zlavi.components.registry import Registry
from zlavi.components.task import Task
from zlavi.data.errors import InputError
from zlavi.data.pictures import Picture
from zlavi.data.questions import Item, Row
from zlavi.data.results import Config, Result
from zlavi.data.settings import Settings, catalogue
from zlavi.engine import reading
from zlavi.engine.batches import Batch, Job
from zlavi.engine.builtin import Unworded
from zlavi.engine.forecast import with_forecast
from zlavi.engine.learning import BLOCK_ROWS, Teaching, labels_of
from zlavi.engine.lesson import Lesson
from zlavi.engine.outputs import Outputs
from zlavi.engine.pipeline import Pipeline
from zlavi.engine.recording import lesson_settings, public_options, public_settings
from zlavi.engine.request import Request, pandas_index, read_request, refuse_unknown, take_request
from zlavi.engine.scoring import Scoring
from zlavi.engine.summary import Summary
from zlavi.storage.atomic import refuse_overlap


class Imagined(NamedTuple):
    """A picture that a text brings to mind."""

    picture: Picture
    imaginer: str
    match: float


class Solver:
    """Answers questions, and keeps its models loaded between calls."""

    def __init__(
        self,
        preset: str | Settings = "fast",
        *,
        registry: Registry | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> None:
        """Any field of `Settings` overrides the preset's, which may also be given whole."""
        self.progress = progress or Progress()
        self.registry = registry or Registry.installed()
        if registry is None:
            for problem in self.registry.problems:
                self.progress.notice(problem)
        if isinstance(preset, Settings):
            chosen = Settings.of(to_builtins(preset), **settings)
        else:
            chosen = self.registry.settings(preset, **settings)
        if not settings.get("fuser") and chosen.fuser == Settings().fuser:
            chosen = self._with_installed_fuser(chosen)
        self._assemble(chosen)
        self.registry.check_options(settings.get("options") or {}, self._pipeline.context)

    def solve(
        self,
        data: reading.Data | None = None,
        labels: reading.Labels | Lesson | None = None,
        **request: Unpack[Request],
    ) -> Result:
        """Answer texts, rows, a DataFrame, a file or a task's own data set."""
        started = time.perf_counter()
        output, save = request.get("output"), request.get("save")
        refuse_overlap([data, labels, request.get("examples")], [output, save])
        lesson = None
        if isinstance(labels, Lesson):
            if request.get("examples") is not None or request.get("task"):
                raise InputError("A classifier has been taught, so it takes no examples or task.")
            lesson = labels
            labels, request["task"] = lesson.labels, lesson.task
        scoring = self._scoring(request)
        source, examples = self.read(data, labels, **request)

        with Outputs(source, output, save) as outputs:
            if lesson:
                teaching = Teaching.from_lesson(scoring, self._fuser, lesson)
            else:
                teaching = Teaching.from_examples(scoring, self._fuser, examples)
            job = teaching.job(explain=bool(save or request.get("explain")))
            config = self._config(scoring.task, teaching, request.get("limit"))
            summary = Summary(config, scoring.task.tally, keep=request.get("keep_answers", True))
            with self.progress.track("Solving", source.size) as advance:
                for batch in teaching.revised(self._batches(scoring, job, source)):
                    scored, answers = batch.scored, teaching.answers(batch)
                    summary.add(answers, scored.thumbnails)
                    summary.add_work(scored.scores.cards, scored.counts, scored.seconds)
                    outputs.add(batch, answers)
                    advance(len(batch))
            outputs.finish_rows()  # Writing adds to the source's counts.
            summary.add_work(counts=source.counts, seconds={"total": time.perf_counter() - started})
            result = teaching.recorded_in(summary.result())
            outputs.finish_run(result)
        self._mention_idle_imaginers(result)
        return result.indexed(pandas_index(data, request.get("limit"), self.settings.seed))

    def learn(
        self,
        data: reading.Data | None = None,
        labels: reading.Labels | None = None,
        **request: Unpack[Request],
    ) -> Lesson:
        """Learn some labels once, from any examples and, with `adapt`, a sample of `data`."""
        scoring = self._scoring(request)
        if request.get("limit") is None:
            request["limit"] = BLOCK_ROWS
        if data is None:
            data, request["limit"] = [], None
        source, examples = self.read(data, labels, **request)
        row = Row("", "A sample text", source.labels.names, source.labels.descriptions)
        rows = [item.row for item in (*examples, *source.items)]
        if not row.options or any(labels_of(one) != labels_of(row) for one in rows):
            raise InputError(
                "A classifier needs labels that all rows share, from --label, --labels or "
                "--examples, and no row with choices, a word or a property of its own."
            )
        teaching = Teaching.from_examples(scoring, self._fuser, examples)
        unlabelled: list[Batch] = []
        if self.settings.adapt:
            with self.progress.track("Reading", source.size) as advance:
                for batch in self._batches(scoring, teaching.job(), source):
                    unlabelled.append(batch)
                    advance(len(batch))
        teaching.study(unlabelled)
        # Scoring a text here finds the revision of each model, wherever the others were scored.
        self._pipeline(Job(scoring.questions([Item(row)]), teaching.fuser, on_demand=True))
        learner = teaching.taught.get(labels_of(row))
        return Lesson(
            labels=source.labels.described,
            settings=lesson_settings(
                self._pipeline.context, self.registry, teaching.fuser, learner
            ),
            task=request.get("task"),
            fuser=teaching.fuser,
            learner=learner,
            validation=teaching.validation,
        )

    def read(
        self,
        data: reading.Data | None = None,
        labels: reading.Labels | None = None,
        **request: Unpack[Request],
    ) -> tuple[reading.Source, list[Item]]:
        """The rows that `solve` would answer, and the labelled examples."""
        task = self._task(request.get("task"))
        return read_request(data, labels, request, task, self._pipeline.context)

    def imagine(self, text: str) -> list[Imagined]:
        """The pictures that a text brings to mind, best first."""
        imaginers = {imaginer.name: imaginer for imaginer in self._pipeline.imaginers}
        if not imaginers or not text.strip():
            raise InputError("Imagining needs a text, and an imaginer that makes pictures.")
        with self._pipeline.lock:
            offers = self._pipeline.vision.imagine(text, list(imaginers.values()))
        imagined = [
            Imagined(imaginers[found.imaginer].picture(id_), found.imaginer, match)
            for found in offers
            for id_, match, weight in zip(found.pictures, found.match, found.weight, strict=True)
            if weight
        ]
        return sorted(imagined, key=lambda one: -one.match)

    def __getstate__(self) -> tuple[Settings, Registry]:
        """A copy has the same settings and plugins, and loads its own models."""
        return self.settings, self.registry

    def __setstate__(self, state: tuple[Settings, Registry]) -> None:
        """See `__getstate__`."""
        settings, self.registry = state
        self.progress = Progress()
        self._assemble(settings)

    def _assemble(self, settings: Settings) -> None:
        self.settings = settings
        self._pipeline = Pipeline(settings, self.registry, self.progress)
        self._build = partial(self.registry.build, context=self._pipeline.context)
        self._fuser = self._build("fuser", settings.fuser, Fuser)
        self._tasks: dict[str, Task] = {}
        """Kept between calls, with what they have made of the labels."""
        executor = settings.executor
        self._executor = self._build("executor", executor, Executor) if executor else None

    def _with_installed_fuser(self, settings: Settings) -> Settings:
        if settings.fuser in self.registry.names("fuser"):
            return settings
        spare = catalogue()["spare_fuser"]
        self.progress.notice(
            f"The fuser {settings.fuser!r} is not installed, so {spare!r} fuses. "
            "Its confidence is not calibrated."
        )
        return replace(settings, fuser=spare)

    def _task(self, name: str | None) -> Task:
        default = catalogue()["default_task"]
        if not name and default not in self.registry.names("task"):
            return Unworded()
        name = name or default
        if name not in self._tasks:
            self._tasks[name] = self._build("task", name, Task)
        return self._tasks[name]

    def _scoring(self, request: Request) -> Scoring:
        refuse_unknown(request)
        task = self._task(request.get("task"))
        return Scoring(task, self._pipeline, self.registry, self._executor)

    def _config(self, task: Task, teaching: Teaching, limit: int | None) -> Config:
        return Config(
            settings=public_settings(self.settings, self.registry),
            task=task.name,
            limit=limit,
            fuser_options=public_options(teaching.fuser),
            learned=teaching.learns,
            versions=self.registry.versions,
        )

    def _batches(self, scoring: Scoring, job: Job, source: reading.Source) -> Iterator[Batch]:
        first, items = spy(source.items)
        for plan in filter(None, map(scoring.plan, first)):
            self.progress.notice_once(plan)
        batches = scoring.batches(items, job, source.size)
        return with_forecast(batches, source.size, self.progress)

    def _mention_idle_imaginers(self, result: Result) -> None:
        asked = result.items - result.counts.get("empty texts", 0)
        idle = [
            name
            for name, card in result.config.scorers.items()
            if card.role == "pictures" and result.skipped[name]["rows"] == asked
        ]
        if idle and self._pipeline.imaginers:
            names = ", ".join(imaginer.name for imaginer in self._pipeline.imaginers)
            self.progress.notice(
                f"No answer used {names}: no row was in doubt, or no picture was found. "
                "--no-on-demand imagines every row."
            )


def solve(
    data: reading.Data | None = None, labels: reading.Labels | None = None, **arguments: Any
) -> Result:
    """Make a solver and use it once. Takes the arguments of both `Solver` and `Solver.solve`."""
    request = take_request(arguments)
    return Solver(**arguments).solve(data, labels, **request)
