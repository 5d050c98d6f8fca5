"""Learning from the user's own rows."""

import zlavi

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_learners() -> list[zlavi.Factory]:
    """One learner."""
    summary = "Corrects the zero-shot answer by each label's examples and likely texts"
    return [zlavi.Factory("prototypes", "zlavi_learn.prototypes:Prototypes", summary)]
