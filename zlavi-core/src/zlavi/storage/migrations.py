"""Bringing saved runs of earlier formats up to the current one."""

from msgspec.structs import replace

from zlavi.data.results import Result


def upgraded(run: Result, version: int) -> Result:
    """The run as the current format would hold it."""
    return _without_adaptation_scorer(run) if version == 1 else run


def _without_adaptation_scorer(run: Result) -> Result:
    """Format 1 kept what `--adapt` learnt twice: as `fused`, and as a scorer's raw scores."""
    cards = {name: card for name, card in run.config.scorers.items() if card.role != "adaptation"}
    if cards == run.config.scorers:
        return run
    answers = [
        replace(answer, scores={name: raw for name, raw in answer.scores.items() if name in cards})
        for answer in run.answers
    ]
    return replace(run, answers=answers, config=replace(run.config, scorers=cards, learned=True))
