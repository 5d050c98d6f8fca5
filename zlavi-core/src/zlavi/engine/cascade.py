"""Scoring on demand: the order of the stages, and what is worth a later one's time."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from zlavi.components.fuser import Fuser
from zlavi.components.scorer import Scorer
from zlavi.data.arrays import Mask, safe_log
from zlavi.data.scores import VISION_ROLES, Card, Scores


def stages(scorers: Iterable[Scorer]) -> list[list[Scorer]]:
    """Scorers grouped by cost, cheapest first. But a language scorer leads, if there is one."""
    ordered = sorted(scorers, key=lambda scorer: scorer.card.stage)
    grouped = [list(stage) for _, stage in groupby(ordered, lambda scorer: scorer.card.stage)]
    leader = next((scorer for scorer in ordered if scorer.card.role not in VISION_ROLES), None)
    return sorted(grouped, key=lambda stage: not any(scorer is leader for scorer in stage))


def worth_asking(scores: Scores, fuser: Fuser, card: Card) -> Mask:
    """The options that a later scorer should see: none of a row whose answer is safe."""
    language = [name for name, one in scores.cards.items() if one.role not in VISION_ROLES]
    if not fuser.calibrated or not language:  # Vision alone is too weak to be sure.
        return scores.options
    judged = np.any([scores.voted(name) for name in language], axis=0)[:, None]
    questions = list(zip(scores.kinds.tolist(), scores.widths, strict=True))
    margins = {question: fuser.margin(card, *question) for question in set(questions)}
    margin = np.array([[margins[question]] for question in questions])

    probabilities = fuser.beliefs(scores).probabilities
    logs = np.where(scores.options, safe_log(probabilities), -np.inf)
    near_the_best = logs >= logs.max(axis=1, keepdims=True) - margin
    contested = near_the_best.sum(axis=1, keepdims=True) > 1
    # An option that is judged on its own competes only with "no".
    near_even_odds = abs(logs - safe_log(1 - probabilities)) < margin
    in_doubt = np.where(scores.independent[:, None], near_even_odds, near_the_best & contested)
    in_doubt &= scores.options

    if card.most_options is None:
        asked = in_doubt.any(axis=1, keepdims=True)
    else:
        # Cutting by value keeps ties together, so that the order of the options never matters.
        cut = np.sort(logs, axis=1)[:, -min(card.most_options, logs.shape[1]), None]
        asked = in_doubt & (logs >= cut)
    return np.asarray(scores.options & (asked | ~judged))
