"""The default solver against what a user would otherwise run, with models loaded on both sides."""

import json
import random
from collections.abc import Iterator

import zlavi
from benchmarks.tools import Line, data, loaded, task, timed

_PIPELINE_ROWS = 25
Rows = tuple[list[str], list[str], list[int]]
"""Texts, labels, and each text's right label."""


def against_peers() -> Iterator[Line]:
    """The zero-shot pipeline at its best batch size, and a plain sentence-transformers script."""
    from sentence_transformers import SentenceTransformer
    from transformers import pipeline

    texts, labels, right = situation = _paper_set("situation", 1000)
    classify = pipeline("zero-shot-classification", "facebook/bart-large-mnli")
    classify("Warm up", ["a", "b"])
    sizes = {size: timed(classify, texts[-1:], labels, batch_size=size)[0] for size in (1, 4, 11)}
    # Evenly spread by length, so that so few texts are as long as all of them.
    step = len(texts) // _PIPELINE_ROWS
    few = sorted(texts, key=len)[step // 2 :: step]
    seconds, _ = timed(classify, few, labels, batch_size=min(sizes, key=sizes.get))
    yield _line("Situation", "Zero-shot pipeline", len(few) / seconds, "", situation)

    model = SentenceTransformer("sentence-transformers/all-mpnet-base-v2")
    model.encode(["Warm up"])
    for name, rows in {
        "AG News": _paper_set("ag-news", 300),
        "Headlines": _labelled("large/huffpost_large", 1000),
        "Programming questions": _labelled("tuning/stackoverflow", 500),
        "Trivia questions": _labelled("tuning/trec", 500),
    }.items():
        texts, labels, right = rows
        seconds, vectors = timed(model.encode, texts + labels)
        given = (vectors[: len(texts)] @ vectors[len(texts) :].T).argmax(axis=1)
        accuracy = 100 * float((given == right).mean())
        yield _line(name, "all-mpnet-base-v2", len(texts) / seconds, accuracy, rows)


def _line(name: str, peer: str, peer_rate: float, peer_accuracy: float | str, rows: Rows) -> Line:
    texts, labels, right = rows
    seconds, result = timed(loaded().solve, texts, labels)
    hits = [answer.chosen == (index,) for answer, index in zip(result.answers, right, strict=True)]
    return {
        "Texts": f"{name}, {len(texts):,}",
        "Labels": len(labels),
        "Peer": peer,
        "Peer, rows/s": peer_rate,
        "zlavi, rows/s": len(texts) / seconds,
        "Ratio": len(texts) / seconds / peer_rate,
        "Peer's accuracy": peer_accuracy,
        "zlavi's": 100 * sum(hits) / len(hits),
    }


def _paper_set(name: str, size: int) -> Rows:
    items: list[zlavi.Item] = random.Random(0).sample(list(task(name).items()), size)
    texts, right = [item.row.text for item in items], [item.gold.right[0] for item in items]
    return texts, list(items[0].row.options), right


def _labelled(name: str, size: int) -> Rows:
    file = data() / f"{name}.jsonl"
    labels = file.with_suffix(".labels.txt").read_text().splitlines()
    rows = random.Random(0).sample(list(map(json.loads, file.read_text().splitlines())), size)
    return [row["text"] for row in rows], labels, [labels.index(row["label"]) for row in rows]
