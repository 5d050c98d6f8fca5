"""Saying early that a run will be long."""

from collections.abc import Iterable, Iterator
from time import monotonic

from zlavi.components.progress import Progress
from zlavi.engine.batches import Batch

_LONG_SECONDS = 600
_LONG_STREAM_SECONDS = 120
"""A stream's length is unknown, so it counts as long once it has run for this long."""


def with_forecast(
    batches: Iterable[Batch], size: int | None, progress: Progress
) -> Iterator[Batch]:
    """The same batches. The first is not timed, since it loads the models."""
    started, timed, told = None, 0, False
    for batch in batches:
        if started is None:
            started = monotonic()
        elif not told and _could_be_compact(batch):
            timed, seconds = timed + len(batch), monotonic() - started
            if size is None:
                told, forecast = seconds > _LONG_STREAM_SECONDS, "This is a long run"
            else:
                total = seconds * size / timed
                told = total > _LONG_SECONDS
                forecast = f"This will take about {total / 60:,.0f} minutes"
            if told:
                progress.notice(
                    f"{forecast}. `zlavi learn --compact` teaches a classifier from a sample of "
                    "the rows, which then answers thousands a second."
                )
        yield batch


def _could_be_compact(batch: Batch) -> bool:
    """Only topics can, and only a scorer with a model, which has a revision, is slower."""
    scores = batch.scored.scores
    return set(scores.kinds) == {"topic"} and any(card.revision for card in scores.cards.values())
