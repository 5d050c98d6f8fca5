"""Fusing a finished run again, with no model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from more_itertools import chunked
from msgspec.structs import replace

from zlavi.components.base import Context
from zlavi.components.fuser import Fuser
from zlavi.components.registry import Registry
from zlavi.components.task import Task
from zlavi.data.answers import Answer, decide
from zlavi.data.errors import InputError
from zlavi.data.questions import Item
from zlavi.data.results import Result, Summary
from zlavi.data.scores import Card, Scores
from zlavi.engine.metrics import Tally


def fuse(
    run: Result,
    fuser: str | None = None,
    *,
    scorers: Sequence[str] | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    registry: Registry | None = None,
) -> Result:
    """Fuse a run's raw scores with another fuser, other options or only some of its scorers.

    A row that all of those scorers skipped gets equal probabilities.
    """
    config = run.config
    if unknown := [name for name in scorers or () if name not in config.scorers]:
        held = ", ".join(config.scorers)
        raise InputError(f"The run has no scores from {unknown[0]!r}. It has: {held}.")
    cards = {name: config.scorers[name] for name in scorers or config.scorers}
    merged = dict(config.settings.options)
    if fuser is None:
        merged[config.settings.fuser.partition(":")[0]] = config.fuser_options
    for name, values in (options or {}).items():
        merged[name] = {**merged.get(name, {}), **values}
    settings = replace(config.settings, fuser=fuser or config.settings.fuser, options=merged)
    registry = registry or Registry.installed()
    registry.check_names(options or {})
    context = Context(settings)
    built = registry.build("fuser", settings.fuser, Fuser, context)
    new_tally: Callable[[], Tally] = Tally
    if config.task.partition(":")[0] in registry.names("task"):
        new_tally = registry.build("task", config.task, Task, context).tally

    config = replace(config, settings=settings, fuser_options=built.option_values(), scorers=cards)
    summary = Summary(config, new_tally)
    for batch in chunked(run.answers, 1024):
        scored = [answer for answer in batch if answer.fused]
        items = [Item(answer.row, answer.gold) for answer in batch]
        imagined = {index: answer.imagined for index, answer in enumerate(scored)}
        summary.add(list(decide(items, scores_of(scored, cards), built, imagined, settings)), {})
    return replace(summary.result(), pictures=run.pictures)


def scores_of(answers: Sequence[Answer], cards: Mapping[str, Card]) -> Scores:
    """The raw scores in some answers, as a fuser takes them."""
    scores = Scores(
        [answer.id for answer in answers],
        [answer.kind for answer in answers],
        [len(answer.row.options) for answer in answers],
    )
    for name, card in cards.items():
        raw = np.full(scores.options.shape, np.nan)
        for row, answer in enumerate(answers):
            if values := answer.scores.get(name):
                raw[row, : len(values)] = np.array(values, dtype=float)
        scores.cards[name], scores.raw[name] = card, raw
    return scores
