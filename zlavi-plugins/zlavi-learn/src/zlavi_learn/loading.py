"""From a classifier's file to a classifier."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

import zlavi
from zlavi_learn import archive

_OPEN_SETTINGS = (*archive.LOCAL_SETTINGS, "abstain_below", "on_demand", "options", "precision")


def load(
    path: Path,
    *,
    registry: zlavi.Registry,
    progress: zlavi.Progress | None = None,
    **settings: Any,
) -> zlavi.Classifier:
    """`settings` may change how it runs, but not what it has learnt."""
    header, arrays = archive.read(path)
    given = {name: settings.pop(name) for name in _OPEN_SETTINGS if name in settings}
    for name, value in settings.items():
        if value not in (None, getattr(header.settings, name, None)):
            raise zlavi.InputError(
                f"A classifier has its own settings, so {name!r} cannot be changed. For another "
                "value, run `zlavi learn` again."
            )
    saved = _of_student(header, path) if header.compact else archive.portable(header.settings)
    solver = zlavi.Solver(saved, registry=registry, progress=progress, **given)
    validation = header.validation
    if validation and given.get("abstain_below") is not None:
        validation = replace(validation, threshold=0)
    lesson = zlavi.Lesson(
        labels=header.labels,
        settings=header.settings,
        task="unworded" if header.compact else header.task,
        learner=learner_of(header, arrays, solver),
        validation=validation,
    )
    classifier = zlavi.Classifier(solver, lesson)
    if header.compact:
        classifier.solve(classifier.labels[:1])  # Its scorer reads the file now, not later.
    return classifier


def learner_of(
    header: archive.Header, arrays: archive.Arrays, solver: zlavi.Solver
) -> zlavi.Learner | None:
    """The learner as it was saved, with any secret options from the solver's settings."""
    if not header.learned:
        return None
    context = zlavi.Context(header.settings)
    name = header.settings.learner
    secrets = solver.settings.options.get(name.partition(":")[0])
    return solver.registry.build("learner", name, zlavi.Learner, context, secrets).holding(arrays)


def _of_student(header: archive.Header, path: Path) -> zlavi.Settings:
    return zlavi.Settings(
        scorers=("compact",),
        fuser="direct",
        options={"compact": {"path": str(path.resolve())}},
        multi_label=header.settings.multi_label,
        abstain_below=header.settings.abstain_below,
    )
