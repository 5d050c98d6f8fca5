"""What one call asks of a solver, and the rows that this comes to."""

import heapq
import os
import random
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, TypeVar

from zlavi.components.base import Context
from zlavi.components.task import Task
from zlavi.data.errors import InputError
from zlavi.data.questions import Item
from zlavi.engine import reading

Member = TypeVar("Member")


class Request(TypedDict, total=False):
    """The keyword arguments of `Solver.solve`."""

    task: str | None
    """A data set to solve or, with data, the task that words it."""
    limit: int | None
    """Solve a seeded random sample of this many rows, in their order."""
    columns: Mapping[str, str] | None
    """Which column holds what, such as {"text": "Body"}."""
    encoding: str | None
    """The encoding of the data's and the examples' files. By default it is detected."""
    examples: reading.Data | None
    """Labelled rows to learn from."""
    output: str | os.PathLike[str] | None
    """A file for the input's rows with their answers."""
    save: str | os.PathLike[str] | None
    """A file for the whole run."""
    explain: bool
    """Record the pictures behind each answer, as a saved run always does."""
    keep_answers: bool
    """False leaves the answers out of the result, so that memory stays flat."""


def take_request(arguments: dict[str, Any]) -> Any:
    """Move the arguments of `Solver.solve` out from among those of `Solver`."""
    return {name: arguments.pop(name) for name in Request.__annotations__ if name in arguments}


def refuse_unknown(request: Request) -> None:
    """A setting that was given to the wrong call must not be ignored."""
    if unknown := sorted(request.keys() - Request.__annotations__):
        raise InputError(f"solve() takes no {unknown[0]!r}. Settings go to Solver().")


def read_request(
    data: reading.Data | None,
    labels: reading.Labels | None,
    request: Request,
    task: Task,
    context: Context,
) -> tuple[reading.Source, list[Item]]:
    """The rows to solve, by default the task's own, and the labelled examples."""
    shared: dict[str, Any] = {
        "multi_label": context.settings.multi_label,
        "registry": context.registry,
        "context": context,
    }
    how: dict[str, Any] = {name: request.get(name) for name in ("columns", "task", "encoding")}
    examples = None
    if (given := request.get("examples")) is not None:
        examples = reading.read_examples(given, labels, **how, **shared)

    if data is not None:
        source = reading.read(data, labels, examples=examples, **how, **shared)
    elif not examples and (labels is not None or how["columns"] or how["encoding"]):
        raise InputError("Labels, columns or an encoding were given, but no texts.")
    elif examples and labels is None and examples.labels.names:
        raise InputError("Examples for a task's data set need its labels too.")
    else:
        source = reading.Source.of(task.items(), **shared)

    if (limit := request.get("limit")) is not None:
        source.items = _sample(source.items, limit, context.settings.seed)
    return source, list(examples.items) if examples else []


def pandas_index(data: Any, limit: int | None, seed: int) -> Any:
    """The index of the rows that are solved, if they have one."""
    if not hasattr(data, "iloc"):
        return None
    if limit is None:
        return data.index
    return data.index[_sample(range(len(data)), limit, seed)]


def _sample(items: Iterable[Member], size: int, seed: int) -> list[Member]:
    """A sample in input order. A larger one with the same seed contains a smaller one."""
    if size < 1:
        raise InputError(f"The limit must be at least 1, not {size}.")
    draw = random.Random(seed).random
    chosen = heapq.nsmallest(size, enumerate(items), key=lambda _: draw())
    return [item for _, item in sorted(chosen, key=lambda pair: pair[0])]
