"""The raw scores of a batch, as a fuser sees them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from zlavi.data.arrays import Floats, Mask, softmax
from zlavi.data.errors import ZlaviError

Role = Literal["similarity", "vision-text", "pictures", "entailment", "completion", "adaptation"]
"""The family of a scorer, cheapest first. It sets the scorer's stage and its fusion weight."""
Scale = Literal["cosine", "log-probability", "probability", "other"]
VISION_ROLES: frozenset[Role] = frozenset({"vision-text", "pictures"})
SHORTLIST: dict[Role, int] = {"entailment": 5, "completion": 20}
"""The most options that each role which pays for every option is shown, on demand."""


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


class Scores:
    """Each scorer's scores as an array of rows by options, with NaN where it gave none."""

    def __init__(self, ids: Sequence[str], kinds: Sequence[str], widths: Sequence[int]) -> None:
        """Start with no scores, for rows with these ids, kinds and numbers of options."""
        self.ids = ids
        self.kinds = np.array(kinds, dtype=str)
        self.widths = widths
        self.options: Mask = np.arange(max(widths, default=1)) < np.array(widths)[:, None]
        """False for the padding of rows with fewer options than the widest."""
        self.cards: dict[str, Card] = {}
        self.raw: dict[str, Floats] = {}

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
        if self.cards[name].role in SHORTLIST:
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
