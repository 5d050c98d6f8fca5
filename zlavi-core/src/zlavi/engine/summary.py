"""Adding up answers as they stream by."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from zlavi.data.answers import Answer, best_option
from zlavi.data.pictures import Picture
from zlavi.data.questions import Gold
from zlavi.data.results import Config, Result
from zlavi.data.scores import Card
from zlavi.engine.metrics import MultiLabelTally, Tally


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
        self._several = MultiLabelTally()
        self._labels: Counter[str] = Counter()
        self._parts: defaultdict[str, Tally] = defaultdict(new_tally)
        self._items = self._options = 0
        self._gold_rows: Counter[str] = Counter()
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
            self._counts["no label" if answer.none_applies else "abstained"] += 1
        elif not answer.row.own_options:
            for label in answer.labels:
                self._labels[label] += 1
        self._options += len(answer.fused)
        for name, scores in answer.scores.items():
            self._scored_rows[name] += 1
            self._scored_options[name] += len(scores) - scores.count(None)
        if answer.gold:
            self._measure(answer, answer.gold)

    def _measure(self, answer: Answer, gold: Gold) -> None:
        self._gold_rows["fused"] += 1
        if answer.independent:
            self._several.add(answer, gold)
            return
        labels = None if answer.kind == "choice" else answer.row.options
        self._fused.add(gold, answer.chosen, answer.fused, labels, answer.confidence)
        for name, scores in answer.scores.items():
            self._gold_rows[name] += 1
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
            gold_rows=dict(self._gold_rows),
            labels=dict(self._labels.most_common()),
            metrics=self._several.metrics() | self._fused.metrics(),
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
