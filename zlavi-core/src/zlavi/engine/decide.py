"""From beliefs to answers: one label, several, or none."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from zlavi.data.answers import Answer, choose
from zlavi.data.beliefs import Beliefs
from zlavi.data.pictures import Imagination
from zlavi.data.questions import Item
from zlavi.data.scores import Scores


def decide(
    items: Sequence[Item],
    scores: Scores,
    beliefs: Beliefs,
    imagined: Mapping[int, list[Imagination]],
    abstain_below: float,
) -> Iterator[Answer]:
    """An answer for each item. The other arguments leave out the empty texts."""
    votes = _votes(scores)
    kinds, independent = scores.kinds.tolist(), scores.independent.tolist()
    fused, fit = beliefs.probabilities.tolist(), beliefs.fit.tolist()
    indices = iter(range(len(kinds)))
    for item in items:
        if item.row.is_empty:
            yield Answer(item.row, item.gold)
            continue
        index = next(indices)
        probabilities = fused[index][: len(item.row.options)]
        scheme = scores.schemes[index]
        chosen = choose(item.row, probabilities, scheme, independent=independent[index])
        answer = Answer(
            item.row,
            item.gold,
            kinds[index],
            chosen,
            probabilities,
            votes[index],
            imagined.get(index, []),
            scheme=scheme,
            fit=fit[index],
            independent=independent[index],
            none_applies=not chosen,
        )
        if abstain_below and (answer.confidence or 0) < abstain_below:
            answer = replace(answer, chosen=(), none_applies=False)
        yield answer


def _votes(scores: Scores) -> list[dict[str, list[float | None]]]:
    """Each row's raw scores by scorer, with None for a gap."""
    votes: list[dict[str, list[float | None]]] = [{} for _ in scores.ids]
    for name, raw in scores.raw.items():
        rows = np.flatnonzero(scores.voted(name))
        with_gaps = np.where(np.isnan(raw[rows]), np.array(None), raw[rows])
        for row, values in zip(rows.tolist(), with_gaps.tolist(), strict=True):
            votes[row][name] = values[: scores.widths[row]]
    return votes
