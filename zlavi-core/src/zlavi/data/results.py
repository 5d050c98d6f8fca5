"""What a run comes to."""

from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from zlavi.data.answers import Answer
from zlavi.data.pictures import Picture
from zlavi.data.scores import Card
from zlavi.data.settings import Settings


class Config(Struct, frozen=True, kw_only=True):
    """All that determines a run, beside its rows."""

    settings: Settings
    task: str
    limit: int | None = None
    fuser_options: dict[str, Any] = {}
    """The fuser's options, after any fitting to examples."""
    scorers: dict[str, Card] = {}
    learned: bool = False
    """Whether a learner revised the fuser's probabilities."""
    versions: dict[str, str] = {}
    """Of zlavi's installed packages."""


class Validation(Struct, frozen=True, kw_only=True):
    """How the examples were answered when they were left out in turn. Shares are percentages."""

    examples: int
    accuracy: float
    zero_shot_accuracy: float
    threshold: float = 0
    """The confidence below which a target accuracy calls for no answer."""
    coverage: float = 100
    """The share of the examples that reach the threshold."""

    def __str__(self) -> str:
        """In words, for the user."""
        found = (
            f"Cross-validated accuracy on {self.examples:,} examples: {self.accuracy:.1f}%, "
            f"against {self.zero_shot_accuracy:.1f}% zero-shot."
        )
        if not self.threshold:
            return found
        return (
            f"{found} To meet the target it abstains below a confidence of {self.threshold:.3f}, "
            f"and answers about {self.coverage:.0f}% of rows."
        )


class Result(Struct, frozen=True, kw_only=True, tag="result"):
    """The outcome of solving or fusing. Metrics are percentages, and empty without gold."""

    items: int
    gold_rows: dict[str, int] = {}
    """How many rows the metrics cover: under "fused", and for each scorer in `parts`."""
    labels: dict[str, int] = {}
    """How often each label was given, commonest first. A row's own choices are not counted."""
    metrics: dict[str, float]
    parts: dict[str, dict[str, float]]
    """The same metrics for each scorer alone, on the rows that it saw."""
    confusions: dict[str, dict[str, int]]
    """For each right label, how often each label was given."""
    skipped: dict[str, dict[str, int]]
    """For each scorer, how many `rows` and `options` it gave no score."""
    counts: dict[str, int]
    seconds: dict[str, float]
    config: Config
    validation: Validation | None = None
    answers: list[Answer] = []
    pictures: dict[str, Picture] = {}
    """Thumbnails of the pictures that the answers kept, by id, if they were explained."""

    @property
    def gold_items(self) -> int:
        """How many of the items had a text and gold."""
        return self.gold_rows.get("fused", 0)

    def summary(self) -> dict[str, Any]:
        """Everything but the answers and pictures, as plain data."""
        summary: dict[str, Any] = to_builtins(replace(self, answers=[], pictures={}), enc_hook=str)
        del summary["answers"], summary["pictures"], summary["type"]
        return summary
