"""What imagination did to each row."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

import zlavi
from zlavi_report.sides import is_language, is_vision

Effect = Literal["changed", "fixed", "broke", "wrong", "right"]
"""Without gold, only "changed". "wrong" and "right" hold both with and without imagination."""

_EFFECTS: dict[tuple[bool | None, bool | None], Effect] = {
    (None, None): "changed",
    (False, True): "fixed",
    (True, False): "broke",
    (False, False): "wrong",
    (True, True): "right",
}


class Change(Struct):
    """The options chosen by the language scorers alone, and then with the vision scorers."""

    before: tuple[int, ...]
    after: tuple[int, ...]
    effect: Effect


def changes_in(run: zlavi.Result) -> dict[int, Change] | None:
    """The changes by the row's number, or None unless the run has both kinds of scorer.

    Both sides are fused afresh, with no learning and no abstention, so that they differ in
    imagination alone.
    """
    language = [name for name, card in run.config.scorers.items() if is_language(card)]
    vision = [name for name, card in run.config.scorers.items() if is_vision(card)]
    if not language or not vision:
        return None
    settings = replace(run.config.settings, abstain_below=0)
    answering = replace(run, config=replace(run.config, settings=settings))
    unaided = zlavi.fuse(answering, scorers=language).answers
    aided = zlavi.fuse(answering, scorers=language + vision).answers
    return {
        number: Change(before.chosen, after.chosen, _EFFECTS[before.correct, after.correct])
        for number, (before, after) in enumerate(zip(unaided, aided, strict=True))
        if before.scores and set(before.chosen) != set(after.chosen)
    }
