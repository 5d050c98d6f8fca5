"""What the benchmarks share: data, warm solvers and stopwatches."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import zlavi

Line = dict[str, object]
_WARM_UP = ["A quiet afternoon", "An old song on the radio"], ["a quiet afternoon", "an old song"]


def data() -> Path:
    """The reference data."""
    return Path(os.environ["ZLAVI_TEST_DATA"])


def task(name: str, wording: str = "tuned") -> zlavi.Task:
    """One of the paper's sets."""
    settings = zlavi.Settings(data_dir=str(data() / "benchmarks"), wording=wording)
    return zlavi.Registry.installed().build("task", name, zlavi.Task, zlavi.Context(settings))


def sample(name: str, size: int, wording: str = "tuned") -> list[zlavi.Question]:
    """A seeded sample of a set. A smaller one is the start of a larger one."""
    adapter = task(name, wording)
    items = list(adapter.items())
    random.Random(0).shuffle(items)
    return [adapter.question(item.row) for item in items[:size]]


def loaded(preset: str = "fast", **settings: Any) -> zlavi.Solver:
    """A solver whose models are loaded, and whose cache holds none of the benchmarks' texts."""
    solver = zlavi.Solver(preset, cache=False, data_dir=data() / "benchmarks", **settings)
    texts, labels = _WARM_UP
    long = f"{texts[0]}. " * 40  # A long text in doubt loads one more model.
    solver.solve([*texts, long], [*labels, *(label.capitalize() for label in labels)])
    return solver


def scorer(spec: str, precision: str, **options: object) -> zlavi.Scorer:
    """A scorer whose model is loaded."""
    context = zlavi.Context(zlavi.Settings(precision=precision))
    built = zlavi.Registry.installed().build("scorer", spec, zlavi.Scorer, context, options)
    built.score([zlavi.Question.plain(zlavi.Row("1", _WARM_UP[0][0], tuple(_WARM_UP[1])))])
    return built


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The seconds that a call takes, and its result."""
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


class Process(NamedTuple):
    """What a process cost."""

    seconds: float
    megabytes: float


def python(*arguments: object, **environment: object) -> Process:
    """Run Python in a process of its own."""
    command = [sys.executable, *map(str, arguments)]
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    started = time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Process(time.perf_counter() - started, usage.ru_maxrss / unit)


def command(cache: object, *arguments: object, **environment: object) -> Process:
    """Run the zlavi command with this cache folder."""
    folders = {"ZLAVI_CACHE_DIR": cache, "ZLAVI_DATA_DIR": data() / "benchmarks"}
    return python("-m", "zlavi", *arguments, **folders, **environment)
