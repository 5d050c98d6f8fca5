"""The solver as a student's teacher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

import zlavi
from zlavi import Beliefs, Item
from zlavi_learn.archive import Arrays, Distillation, Header
from zlavi_learn.compact.distilling import FOLDS, Distillery
from zlavi_learn.compact.vocabulary import Vocabulary, model_for

SAMPLE_ROWS = 10_000
_FEW_TEXTS = 500
_ABSTAINING = ("abstain_below", "target_accuracy")


@dataclass
class _Once(zlavi.Progress):
    """The teacher solves the same rows several times, and need not say the same each time."""

    progress: zlavi.Progress

    def notice(self, message: str) -> None:
        self.progress.notice_once(message)

    def track(self, description: str, total: int | None) -> Any:
        return self.progress.track(description, total)


@dataclass
class Teacher:
    """A solver that adapts, and leaves all abstaining to its student."""

    solver: zlavi.Solver
    abstaining: zlavi.Settings

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        """From the arguments of a solver."""
        given = {name: value for name, value in arguments.items() if value is not None}
        abstaining = {name: given.pop(name, None) for name in _ABSTAINING}
        given["progress"] = _Once(given.get("progress", zlavi.Progress()))
        given.setdefault("adapt", True)
        return cls(zlavi.Solver(**given), zlavi.Settings.of({}, **abstaining))

    def teach(
        self,
        data: zlavi.Data | None,
        labels: zlavi.Labels | None,
        request: Mapping[str, Any],
        model: str | None,
    ) -> tuple[Header, Arrays]:
        """A compact classifier, as its file will hold it."""
        solver, task, target = self.solver, request["task"], self.abstaining.target_accuracy
        if data is None:
            raise zlavi.InputError("A compact classifier learns from your texts: give --input.")
        limit = SAMPLE_ROWS if request["limit"] is None else request["limit"]
        source, examples = solver.read(data, labels, **{**request, "limit": limit})
        zlavi.require_enough(len(examples), target)
        known = {example.row.text for example in examples} | {""}
        sample = dict.fromkeys(item.row.text for item in source.items)
        texts = [text for text in sample if text not in known]
        if not texts:
            raise zlavi.InputError("The input has no text that is not among the examples.")
        if len(texts) < _FEW_TEXTS:
            solver.progress.notice(
                f"With only {len(texts):,} different texts, a compact classifier will fall well "
                "short of its teacher. It needs a thousand or more."
            )
        vocabulary = Vocabulary.load(model or model_for(texts))
        lesson = solver.learn([], source.labels.described, task=task)
        distillery = Distillery(
            vocabulary,
            texts,
            examples,
            lesson.labels,
            partial(self._beliefs, texts, lesson),
            independent=solver.settings.multi_label or len(lesson.labels) == 1,
        )
        with solver.progress.track("Teaching", FOLDS) as advance:
            student, agreement, held_out = distillery.distil(advance)

        validation = None
        if examples:
            zero_shot = solver.solve(_rows(examples), lesson).answers
            validation = zlavi.validate(held_out, zero_shot, target)
        made = Distillation(
            model=vocabulary.model,
            revision=vocabulary.revision,
            texts=len(texts),
            agreement=agreement,
        )
        header = Header.of(lesson, solver)
        wanted = {name: getattr(self.abstaining, name) for name in _ABSTAINING}
        settings = replace(header.settings, **wanted)
        return replace(
            header, settings=settings, validation=validation, compact=made
        ), student.arrays()

    def _beliefs(self, texts: list[str], lesson: zlavi.Lesson, examples: Sequence[Item]) -> Beliefs:
        rows = _rows(examples) or None
        answers = self.solver.solve(texts, lesson.labels, task=lesson.task, examples=rows).answers
        return Beliefs(
            np.array([answer.fused for answer in answers]),
            np.array([answer.fit for answer in answers]),
        )


def _rows(examples: Sequence[Item]) -> list[dict[str, Any]]:
    return [
        {"text": one.row.text, "gold": [one.row.options[index] for index in one.gold.right]}
        for one in examples
        if one.gold
    ]
