"""Learning from the user's own rows, and saving what was learnt."""

import zlavi
from zlavi_learn.learning import learn

__all__ = ["learn"]

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_learners() -> list[zlavi.Factory]:
    """One learner."""
    summary = "Corrects the zero-shot answer by each label's examples and likely texts"
    return [zlavi.Factory("prototypes", "zlavi_learn.prototypes:Prototypes", summary)]


@zlavi.hookimpl
def zlavi_commands() -> list[zlavi.Factory]:
    """It saves a classifier."""
    summary = "Teach a classifier, and save it."
    return [zlavi.Factory("learn", "zlavi_learn.command:learn", summary)]


@zlavi.hookimpl
def zlavi_loaders() -> list[zlavi.Factory]:
    """It loads one."""
    summary = "Reads the file that `zlavi learn` saves"
    return [zlavi.Factory("classifier", "zlavi_learn.loading:load", summary)]


@zlavi.hookimpl
def zlavi_tasks() -> list[zlavi.Factory]:
    """A compact classifier runs as a task, a scorer and a fuser."""
    summary = "No wording, for a compact classifier"
    return [zlavi.Factory("unworded", "zlavi_learn.compact.components:Unworded", summary)]


@zlavi.hookimpl
def zlavi_scorers() -> list[zlavi.Factory]:
    """See `zlavi_tasks`."""
    target, summary = "zlavi_learn.compact.components:CompactScorer", "A compact classifier"
    return [zlavi.Factory("compact", target, summary, argument="path")]


@zlavi.hookimpl
def zlavi_fusers() -> list[zlavi.Factory]:
    """See `zlavi_tasks`."""
    summary = "Takes scores that are probabilities at their word"
    return [zlavi.Factory("direct", "zlavi_learn.compact.components:DirectFuser", summary)]
