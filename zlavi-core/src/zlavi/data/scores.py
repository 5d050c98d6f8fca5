"""The raw scores of a batch, as a fuser sees them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from zlavi.data.arrays import Floats, Mask, softmax
from zlavi.data.errors import ZlaviError
from zlavi.data.questions import Scheme

Role = str
"""The family of a scorer, such as "similarity". A fuser weighs scorers by it. Any name will do."""
Scale = Literal["cosine", "log-probability", "probability", "relevance", "other"]
"""On the scale "relevance", zero is what an option scores that has nothing to do with the text."""
VISION_ROLES: frozenset[Role] = frozenset({"vision-text", "pictures"})

# For a card that declares no cost or shortlist.
_USUAL_COSTS = {"similarity": 1, "vision-text": 10, "pictures": 20, "entailment": 50}
_UNKNOWN_COST = 100
_USUAL_SHORTLISTS = {"entailment": 5, "completion": 20}


class Card(Struct, frozen=True, kw_only=True):
    """What a scorer declares about itself. Runs record it."""

    role: Role = "similarity"
    scale: Scale = "other"
    parameters: int = 0
    model: str = ""
    revision: str = ""
    precision: str = ""
    spread: float | None = None
    """How far its scores typically differ among options. The pipeline measures it on request."""
    cost: float | None = None
    """Its work for a row, where a sentence encoder's is 1. Equal costs make one stage."""
    shortlist: int | None = None
    """If it pays for each option: the most options of a row that it is shown, on demand."""

    @property
    def stage(self) -> float:
        """The declared cost, or else the usual one of its family."""
        return _USUAL_COSTS.get(self.role, _UNKNOWN_COST) if self.cost is None else self.cost

    @property
    def most_options(self) -> int | None:
        """The declared shortlist, or else the usual one of its family."""
        return self.shortlist or _USUAL_SHORTLISTS.get(self.role)


class Scores:
    """Each scorer's scores as an array of rows by options, with NaN where it gave none."""

    def __init__(
        self,
        ids: Sequence[str],
        kinds: Sequence[str],
        widths: Sequence[int],
        schemes: Sequence[Scheme] = (),
        *,
        multi_label: bool = False,
    ) -> None:
        """Start with no scores, for rows with these ids, kinds and numbers of options."""
        self.ids = ids
        self.kinds = np.array(kinds, dtype=str)
        self.widths = widths
        self.schemes = schemes
        self.options: Mask = np.arange(max(widths, default=1)) < np.array(widths)[:, None]
        """False for the padding of rows with fewer options than the widest."""
        self.independent: Mask = multi_label | (np.array(widths) == 1)
        """The rows in which each option is a yes-or-no question of its own."""
        self.cards: dict[str, Card] = {}
        self.raw: dict[str, Floats] = {}

    @cached_property
    def catch_all(self) -> Mask:
        """The options which mean that no other applies."""
        marked = np.zeros_like(self.options)
        for row, scheme in enumerate(self.schemes):
            if scheme.catch_all:
                marked[row, list(scheme.catch_all)] = True
        return marked

    @cached_property
    def ranks(self) -> Floats:
        """Each option's place on its row's scale, or NaN if the options have no order."""
        ranks = np.full(self.options.shape, np.nan)
        for row, scheme in enumerate(self.schemes):
            if scheme.ranks:
                ranks[row, : len(scheme.ranks)] = scheme.ranks
        return ranks

    def add(
        self, name: str, card: Card, scored: Sequence[ArrayLike], asked: Mask | None = None
    ) -> None:
        """Take a scorer's output for the options in `asked` (by default all), row by row."""
        asked = self.options if asked is None else asked
        rows = np.flatnonzero(asked.any(axis=1)).tolist()
        checked = checked_scores(name, [self.ids[row] for row in rows], asked[rows].sum(1), scored)
        self.cards[name] = card
        self.raw[name] = np.full(asked.shape, np.nan)
        self.raw[name][asked] = np.concatenate([[], *checked])

    def voted(self, name: str) -> Mask:
        """The rows that a scorer gave any score."""
        return np.asarray(~np.isnan(self.raw[name]).all(axis=1))

    def filled(self, name: str) -> Floats:
        """A scorer's scores without gaps, and zero for a row that it skipped.

        An option that missed a shortlist scores as the worst on it. Any other, such as one with
        no pictures, gets the row's mean, so that it is neither favoured nor punished.
        """
        raw = self.raw[name]
        known = ~np.isnan(raw)
        if self.cards[name].most_options:
            gap = np.nan_to_num(np.fmin.reduce(raw, axis=1, keepdims=True))
        else:
            gap = np.nansum(raw, 1, keepdims=True) / np.maximum(known.sum(1, keepdims=True), 1)
        return np.where(known, raw, gap)

    def centred(self, values: Floats) -> Floats:
        """Values less their mean over each row's options, and zero in the padding."""
        return np.where(self.options, values - values.mean(1, where=self.options, keepdims=True), 0)

    def softmax(self, logits: Floats) -> Floats:
        """Probabilities over each row's own options."""
        return softmax(np.where(self.options, logits, -np.inf))


def checked_scores(
    name: str, ids: Sequence[str], widths: ArrayLike, scored: Sequence[ArrayLike]
) -> list[Floats]:
    """A scorer's output as arrays with NaN for masked options, or an error that names the item."""
    if len(scored) != len(ids):
        raise ZlaviError(f"The scorer {name} scored {len(scored)} items, not {len(ids)}.")
    rows: list[Floats] = []
    for item, width, given in zip(ids, np.asarray(widths).tolist(), scored, strict=True):
        masked = isinstance(given, np.ma.MaskedArray)
        row = np.ma.array(given, dtype=float) if masked else np.asarray(given, dtype=float)
        if row.shape != (width,):
            raise ZlaviError(
                f"The scorer {name} gave {row.size} scores for the {width} options of item {item}."
            )
        if not np.isfinite(np.ma.compressed(row) if masked else row).all():
            raise ZlaviError(f"The scorer {name} gave a non-finite score for item {item}.")
        rows.append(np.ma.filled(row, np.nan) if masked else row)
    return rows
