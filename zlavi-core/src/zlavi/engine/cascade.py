"""Imagination on demand: the order of the stages, and what is worth a later one's time."""

from collections.abc import Collection

import numpy as np

from zlavi.data.arrays import Floats, Mask, safe_log
from zlavi.data.scores import SHORTLIST, VISION_ROLES, Role, Scores
from zlavi.fusion.constants import WEIGHTED_ROLES, shipped_constants


def stage_order(roles: Collection[Role]) -> list[Role]:
    """Cheapest first, but a language scorer leads: vision alone is too weak to be sure."""
    ordered = [role for role in WEIGHTED_ROLES if role in roles]
    leader = next((role for role in ordered if role not in VISION_ROLES), None)
    return sorted(ordered, key=lambda role: role != leader)


def in_doubt(scores: Scores, probabilities: Floats, role: Role, roles: Collection[Role]) -> Mask:
    """The options that one of a run's roles should see: none of a row whose answer is safe."""
    kinds = scores.kinds.tolist()
    reach = {kind: shipped_constants().recipe(kind, roles).reach[role] for kind in set(kinds)}
    return within_reach(scores.options, probabilities, np.array([[reach[k]] for k in kinds]), role)


def within_reach(options: Mask, probabilities: Floats, reach: Floats | float, role: Role) -> Mask:
    """The same, given how far in log-probability a scorer of this role can move an option."""
    logs = np.where(options, safe_log(probabilities), -np.inf)
    contenders = options & (logs >= logs.max(axis=1, keepdims=True) - reach)
    contested = contenders.sum(axis=1, keepdims=True) > 1
    if role not in SHORTLIST:
        return np.asarray(options & contested)
    # Cutting by value keeps ties together, so that the order of the options never matters.
    cut = np.sort(logs, axis=1)[:, -min(SHORTLIST[role], logs.shape[1]), None]
    return np.asarray(contenders & contested & (logs >= cut))
