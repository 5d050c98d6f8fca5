"""Learning from the user's own rows."""

import zlavi

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_learners() -> list[zlavi.Factory]:
    """One learner."""
    summary = "Moves each text towards the label whose mean text is nearest"
    return [zlavi.Factory("prototypes", "zlavi_learn.means:Prototypes", summary)]
