"""What a run comes to."""

from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from zlavi.data.answers import Answer
from zlavi.data.errors import InputError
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


class Result(Struct, frozen=True, kw_only=True, tag="result", dict=True):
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

    def indexed(self, index: Any) -> "Result":
        """Note the pandas index of the rows, which is no part of a saved run."""
        vars(self).update(index=index)
        return self

    def to_frame(self) -> Any:
        """The answers as a pandas DataFrame, with the index of the one that was solved, if any."""
        import pandas as pd

        if len(self.answers) != self.items:
            raise InputError("This result kept no answers. Solve without keep_answers=False.")
        several = ["labels"] * any(answer.independent for answer in self.answers)
        names = ["answer", *several, "confidence", "probabilities"]
        columns = {name: [getattr(answer, name) for answer in self.answers] for name in names}
        index = vars(self).get("index")
        if index is None:
            index = pd.Index([answer.id for answer in self.answers], name="id")
        return pd.DataFrame(columns, index=index).astype({"confidence": float})

    def __repr__(self) -> str:
        """A line, however many answers it has."""
        accuracy = f", accuracy {self.metrics['accuracy']:.1f}" if self.metrics else ""
        return f"<Result of {self.items:,} rows{accuracy}>"

    def summary(self) -> dict[str, Any]:
        """Everything but the answers and pictures, as plain data."""
        summary: dict[str, Any] = to_builtins(replace(self, answers=[], pictures={}), enc_hook=str)
        del summary["answers"], summary["pictures"], summary["type"]
        return summary
