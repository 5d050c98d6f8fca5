"""The authors' released scores, passed through zlavi's own fuser and metrics."""

from pathlib import Path

import numpy as np

import zlavi

MODELS = {
    "roberta": "FacebookAI/roberta-large-mnli",
    "bart": "facebook/bart-large-mnli",
    "gpt-neo-1.3B": "EleutherAI/gpt-neo-1.3B",
    "gpt-neo-2.7B": "EleutherAI/gpt-neo-2.7B",
    "gpt-j-6B": "EleutherAI/gpt-j-6b",
    "opt-30b": "facebook/opt-30b",
    "simcse": "princeton-nlp/unsup-simcse-roberta-large",
    "sbert": "sentence-transformers/all-mpnet-base-v2",
}


class Replay:
    """One task's published scores."""

    def __init__(self, data: Path, task: str) -> None:
        """`data` holds benchmarks/ and published-scores/."""
        settings = zlavi.Registry().settings("paper", data_dir=data / "benchmarks")
        registry, context = zlavi.Registry.installed(), zlavi.Context(settings)
        self._task = registry.build("task", task, zlavi.Task, context)
        self._fuser = registry.build("fuser", "paper", zlavi.Fuser, context)
        self._items = list(self._task.items())
        self._tables = dict(np.load(data / "published-scores" / f"{task}.npz"))

    def metrics(self, *columns: str) -> dict[str, float]:
        """The metrics of these columns fused. A tie goes to the first option, as in the release."""
        rows = [item.row for item in self._items]
        widths = [len(row.options) for row in rows]
        scores = zlavi.Scores([row.id for row in rows], [""] * len(rows), widths)
        for column in columns:
            table = self._tables[column].astype(float)
            table = table.mean(axis=1) if table.ndim == 3 else table
            values = [row[:width] for row, width in zip(table, widths, strict=True)]
            scores.add(column, _card(column), values)
        tally = self._task.tally()
        for item, padded in zip(self._items, self._fuser.fuse(scores), strict=True):
            fused = padded[: len(item.row.options)]
            tally.add(item.gold, [int(fused.argmax())], fused, item.row.options)
        return tally.metrics()


def _card(column: str) -> zlavi.Card:
    if column.startswith("clip"):
        return zlavi.Card(role="pictures", model="openai/clip-vit-base-patch32")
    return zlavi.Card(model=MODELS[column])
