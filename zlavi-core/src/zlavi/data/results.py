"""What a run comes to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from zlavi.data.answers import Answer, best_option
from zlavi.data.pictures import Picture
from zlavi.data.scores import Card
from zlavi.data.settings import Settings
from zlavi.engine.metrics import Tally


class Config(Struct, frozen=True, kw_only=True):
    """All that determines a run, beside its rows."""

    settings: Settings
    task: str
    limit: int | None = None
    fuser_options: dict[str, Any] = {}
    """The fuser's options, after any fitting to examples."""
    scorers: dict[str, Card] = {}
    versions: dict[str, str] = {}
    """Of zlavi's installed packages."""


class Result(Struct, frozen=True, kw_only=True, tag="result"):
    """The outcome of solving or fusing. Metrics are percentages, and empty without gold."""

    items: int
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
    answers: list[Answer] = []
    pictures: dict[str, Picture] = {}
    """Thumbnails of the pictures that the answers kept, by id, if they were explained."""

    def summary(self) -> dict[str, Any]:
        """Everything but the answers and pictures, as plain data."""
        summary: dict[str, Any] = to_builtins(replace(self, answers=[], pictures={}), enc_hook=str)
        del summary["answers"], summary["pictures"], summary["type"]
        return summary


class Summary:
    """Builds a result from a stream of answers, in constant memory unless it keeps them."""

    def __init__(
        self, config: Config, new_tally: Callable[[], Tally], *, keep: bool = True
    ) -> None:
        """Start with no answers."""
        self._config = config
        self._keep = keep
        self._answers: list[Answer] = []
        self._pictures: dict[str, Picture] = {}
        self._cards = dict(config.scorers)
        self._counts: Counter[str] = Counter()
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._fused = new_tally()
        self._parts: defaultdict[str, Tally] = defaultdict(new_tally)
        self._items = self._options = 0
        self._scored_rows: Counter[str] = Counter()
        self._scored_options: Counter[str] = Counter()

    def add(self, answers: Sequence[Answer], pictures: Mapping[str, Picture]) -> None:
        """Take some answers, and the pictures behind them."""
        for answer in answers:
            self._count(answer)
        if self._keep:
            self._answers += answers
            self._pictures |= pictures

    def add_work(
        self,
        cards: Mapping[str, Card] | None = None,
        counts: Mapping[str, int] | None = None,
        seconds: Mapping[str, float] | None = None,
    ) -> None:
        """Note which scorers ran, what happened, and how long each stage took."""
        self._cards |= cards or {}
        self._counts.update(counts)
        for stage, spent in (seconds or {}).items():
            self._seconds[stage] += spent

    def _count(self, answer: Answer) -> None:
        self._items += 1
        if not answer.fused:
            self._counts["empty texts"] += 1
            return
        if not answer.chosen:
            self._counts["abstained"] += 1
        self._options += len(answer.fused)
        for name, scores in answer.scores.items():
            self._scored_rows[name] += 1
            self._scored_options[name] += len(scores) - scores.count(None)
        if gold := answer.gold:
            labels = None if answer.kind == "choice" else answer.row.options
            self._fused.add(gold, answer.chosen, answer.fused, labels, answer.confidence)
            for name, scores in answer.scores.items():
                ranking = [-1e300 if score is None else score for score in scores]
                self._parts[name].add(gold, [best_option(answer.row, ranking)], ranking, labels)

    def result(self) -> Result:
        """The result so far."""
        confusions: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for (right, given), count in sorted(self._fused.confusions.items()):
            confusions[right][given] = count
        skipped = {
            name: {
                "rows": self._items - self._counts["empty texts"] - self._scored_rows[name],
                "options": self._options - self._scored_options[name],
            }
            for name in self._cards
        }
        return Result(
            items=self._items,
            metrics=self._fused.metrics(),
            parts={
                name: self._parts[name].metrics() for name in self._cards if name in self._parts
            },
            confusions=dict(confusions),
            skipped=skipped,
            counts=dict(self._counts),
            seconds=dict(self._seconds),
            config=replace(self._config, scorers=self._cards),
            answers=self._answers,
            pictures=self._pictures,
        )
