"""From labels, texts and examples to a saved classifier."""

import dataclasses
import os
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import EncodeError

import zlavi
from zlavi_learn import archive, loading

_REQUEST = ("task", "limit", "columns", "encoding", "examples")


def learn(
    data: zlavi.Data | None = None,
    labels: zlavi.Labels | None = None,
    *,
    save: str | os.PathLike[str],
    compact: bool = False,
    vocabulary: str | None = None,
    **arguments: Any,
) -> zlavi.Classifier:
    """Teach a classifier, save it, and return it as it loads.

    It takes the arguments of `zlavi.Solver` and `Solver.learn`. The gold of `data` is never used.
    `vocabulary` names the encoder whose tokens a compact classifier uses.
    """
    path = Path(save)
    request = {name: arguments.pop(name, None) for name in _REQUEST}
    zlavi.refuse_overlap([data, labels, request["examples"]], [path])
    if vocabulary and not compact:
        raise zlavi.InputError("Only a compact classifier has a vocabulary: add --compact.")
    with zlavi.atomic_path(path) as draft:
        if compact:
            from zlavi_learn.compact.teacher import Teacher

            teacher = Teacher.of(arguments)
            solver = teacher.solver
            archive.write(draft, *teacher.teach(data, labels, request, vocabulary))
        else:
            solver = zlavi.Solver(**arguments)
            if data is not None and not solver.settings.adapt:
                solver.progress.notice("The input teaches nothing without --adapt or --compact.")
            _write(draft, solver, solver.learn(data, labels, **request))
    local = {name: getattr(solver.settings, name) for name in archive.LOCAL_SETTINGS}
    options = {} if compact else arguments.get("options")  # They may hold secrets.
    return loading.load(
        path, registry=solver.registry, progress=solver.progress, options=options, **local
    )


def _write(path: Path, solver: zlavi.Solver, lesson: zlavi.Lesson) -> None:
    """A learner that keeps what it knows elsewhere would be saved empty, so that is refused."""
    learner = lesson.learner
    try:
        archive.write(path, archive.Header.of(lesson, solver), learner.arrays if learner else {})
        restored = loading.learner_of(*archive.read(path), solver)
        probe = list(lesson.labels)
        before, after = (
            [answer.fused for answer in solver.solve(probe, one).answers]
            for one in (lesson, dataclasses.replace(lesson, learner=restored))
        )
        if not np.allclose(before, after, atol=1e-4):
            raise ValueError("it answers otherwise once it is loaded")
    except (AttributeError, EncodeError, TypeError, ValueError) as error:
        raise zlavi.StorageError(
            f"The learner {lesson.settings.learner!r} cannot be saved: {error}. It must keep all "
            "that it learns in its options, or as plain `arrays`."
        ) from error
