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
from zlavi.data.answers import Answer
from zlavi.data.arrays import safe_log, sigmoid
from zlavi.data.beliefs import Beliefs
from zlavi.data.errors import InputError
from zlavi.data.questions import Item
from zlavi.data.results import Config, Result
from zlavi.data.scores import Card, Scores
from zlavi.data.settings import Settings
from zlavi.engine.batches import beliefs_of
from zlavi.engine.decide import decide
from zlavi.engine.metrics import Tally
from zlavi.engine.recording import public_options, public_settings
from zlavi.engine.summary import Summary


def fuse(
    run: Result,
    fuser: str | None = None,
    *,
    scorers: Sequence[str] | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    registry: Registry | None = None,
) -> Result:
    """Fuse a run's raw scores with another fuser, other options or only some of its scorers.

    What a learner added to each row is added again, unless `scorers` or another fuser is named.
    A row that all of those scorers skipped gets equal probabilities.
    """
    config, registry = run.config, registry or Registry.installed()
    cards = _cards(config, scorers, registry) if scorers else config.scorers
    settings = _settings(config, fuser, options or {})
    context = Context(settings, registry=registry)
    built = registry.build("fuser", settings.fuser, Fuser, context)
    registry.check_options(options or {}, context)
    original = None
    if config.learned and not scorers and not fuser:
        as_it_was = Context(_settings(config, None, {}), registry=registry)
        original = registry.build("fuser", settings.fuser, Fuser, as_it_was)
    new_tally: Callable[[], Tally] = Tally
    if config.task.partition(":")[0] in registry.names("task"):
        new_tally = registry.build("task", config.task, Task, context).tally

    config = replace(
        config,
        settings=public_settings(settings, registry),
        fuser_options=public_options(built),
        scorers=cards,
        learned=original is not None,
    )
    summary = Summary(config, new_tally)
    for batch in chunked(run.answers, 1024):
        scored = [answer for answer in batch if answer.fused]
        scores = scores_of(scored, cards, multi_label=settings.multi_label)
        beliefs = beliefs_of(scores, built)
        if original and scored:
            beliefs = _with_learning(beliefs, original.beliefs(scores), scored, scores)
        items = [Item(answer.row, answer.gold) for answer in batch]
        imagined = {index: answer.imagined for index, answer in enumerate(scored)}
        summary.add(list(decide(items, scores, beliefs, imagined, settings.abstain_below)), {})
    return replace(summary.result(), pictures=run.pictures)


def scores_of(
    answers: Sequence[Answer], cards: Mapping[str, Card], *, multi_label: bool = False
) -> Scores:
    """The raw scores in some answers, as a fuser takes them."""
    scores = Scores(
        [answer.id for answer in answers],
        [answer.kind for answer in answers],
        [len(answer.row.options) for answer in answers],
        [answer.scheme for answer in answers],
        multi_label=multi_label,
    )
    for name, card in cards.items():
        raw = np.full(scores.options.shape, np.nan)
        for row, answer in enumerate(answers):
            if values := answer.scores.get(name):
                raw[row, : len(values)] = np.array(values, dtype=float)
        scores.cards[name], scores.raw[name] = card, raw
    return scores


def _cards(config: Config, names: Sequence[str], registry: Registry) -> dict[str, Card]:
    """Each name is that of a scorer in the run, or of a plugin that gave it some."""
    cards: dict[str, Card] = {}
    for name in names:
        offered = {one.factory.name for one in registry.entries if one.package == f"zlavi-{name}"}
        meant = [one for one in config.scorers if one.partition(":")[0] in offered]
        if name in config.scorers:
            meant = [name]
        if not meant:
            held = ", ".join(config.scorers)
            raise InputError(f"The run has no scores from {name!r}. It has: {held}.")
        cards |= {one: config.scorers[one] for one in meant}
    return cards


def _settings(
    config: Config, fuser: str | None, options: Mapping[str, Mapping[str, Any]]
) -> Settings:
    merged = dict(config.settings.options)
    if fuser is None:
        merged[config.settings.fuser.partition(":")[0]] = config.fuser_options
    for name, values in options.items():
        merged[name] = {**merged.get(name, {}), **values}
    return replace(config.settings, fuser=fuser or config.settings.fuser, options=merged)


def _with_learning(
    now: Beliefs, before: Beliefs, answers: Sequence[Answer], scores: Scores
) -> Beliefs:
    """Move the learnt probabilities as far as the fuser's own have moved."""
    learnt = np.zeros(scores.options.shape)
    learnt[scores.options] = np.concatenate([answer.fused for answer in answers])
    for_each = safe_log(learnt) + safe_log(now.probabilities) - safe_log(before.probabilities)
    against = (
        safe_log(1 - learnt) + safe_log(1 - now.probabilities) - safe_log(1 - before.probabilities)
    )
    alone = sigmoid(for_each - against)
    probabilities = np.where(scores.independent[:, None], alone, scores.softmax(for_each))
    return Beliefs(probabilities, np.array([answer.fit for answer in answers]))
