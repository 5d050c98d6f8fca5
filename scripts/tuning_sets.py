"""The labelled rows on which constants are chosen. None is from a benchmark of the paper.

The public sets have a right label for every row, and users' files do not. So most of these are the
public sets made harder: with off-topic rows, a catch-all, a negated label or several subjects.
"""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import written_rows
import zlavi
from wordnet_senses import senses_in

TOPICS = [
    "banking77", "clinc150", "crisis_tweets", "dbpedia", "emotion", "huffpost", "medical_abstracts",
    "sib200_en", "stackoverflow", "trec",
]  # fmt: skip
_MANY_LABELS = ["banking77", "clinc150", "dbpedia", "huffpost", "stackoverflow"]
RATINGS = ["sst2", "tweet_sentiment", "yelp_sentences"]
ENGLISH = sorted([*TOPICS, *RATINGS, "sms_spam"])
FOREIGN = ["sib200_ar", "sib200_de", "sib200_zh"]
MULTI_LABEL = ["goemotions", "nlupp_banking"]
_ROWS = 400
_OFF_TOPIC_SHARE, _OTHER_SHARE = 0.35, 0.6
_OPPOSITES = {"sst2": ("dislikes it", "likes it"), "yelp_sentences": ("unhappy", "happy")}
_SENTIMENTS = {
    "negative": {"anger", "annoyance", "disappointment", "disgust", "fear", "sadness"},
    "neutral": {"neutral"},
    "positive": {"admiration", "amusement", "excitement", "gratitude", "joy", "love", "optimism"},
}  # fmt: skip


class TuningSet(NamedTuple):
    """Some labelled rows."""

    source: str
    """The public set that they come from. It is left out as a whole."""
    items: list[zlavi.Item]
    public: bool = False
    """Whether the rows are as they were published."""
    multi_label: bool = False
    task: str = "topic"
    weight: float = 1


def read(folder: Path, name: str) -> list[zlavi.Item]:
    """One public set, with the labels that lie beside it."""
    labels = folder / f"{name}.labels.txt"
    several = name in MULTI_LABEL
    data = folder / f"{name}.jsonl"
    return list(zlavi.read(data, labels if labels.exists() else None, multi_label=several).items)


def source_of(name: str) -> str:
    """Translations of one set are left out together."""
    return "sib200" if name.startswith("sib200") else name


def load(folder: Path, wordnet: Path) -> Iterator[TuningSet]:
    """Every tuning set."""
    public = {name: read(folder, name)[:_ROWS] for name in ENGLISH + FOREIGN + MULTI_LABEL}
    for name, items in public.items():
        yield TuningSet(source_of(name), items, public=True, multi_label=name in MULTI_LABEL)
    for name in TOPICS:
        yield from _variations(name, public[name], public)
    for name in _MANY_LABELS:
        draws = [list(_variations(name, few, public)) for few in _with_few_labels(folder, name)]
        for alike in zip(*draws, strict=True):
            yield alike[0]._replace(items=[item for one in alike for item in one.items])
    for name, labels in _OPPOSITES.items():
        opposed = [_relabelled(item, labels) for item in public[name][:150]]
        yield TuningSet(name, _with_strangers(opposed, written_rows.JUNK, right=()))
        yield TuningSet(name, _with_strangers(public[name][:200], 2 * written_rows.JUNK, right=()))
    yield TuningSet("goemotions", list(_by_sentiment(read(folder, "goemotions"))))
    requests = written_rows.requests()
    # The only set in which a negation decides the answer.
    asked = [_item(text, labels, (right,)) for labels, text, right in requests]
    yield TuningSet("requests", asked, weight=3)
    for name in ("openbookqa", "piqa"):
        yield TuningSet(name, read(folder, name)[:200], public=True, task="choice")
    yield TuningSet(
        "coda", list(map(_as_property, read(folder, "coda"))), public=True, task="property"
    )
    senses = list(senses_in(wordnet))
    yield TuningSet("wordnet", random.Random(0).sample(senses, 300), public=True, task="sense")


def _by_sentiment(items: list[zlavi.Item]) -> Iterator[zlavi.Item]:
    """A second set with a neutral label, so that the first can be left out."""
    labels = tuple(_SENTIMENTS)
    for index, emotions in enumerate(_SENTIMENTS.values()):
        rows = (one for one in items if {one.row.options[n] for n in one.gold.right} <= emotions)
        for item in islice(rows, 110):  # As many of each, since zero-shot knows no base rates.
            yield _item(item.row.text, labels, (index,))


def _with_few_labels(folder: Path, name: str) -> Iterator[list[zlavi.Item]]:
    """Most users have a handful of labels. The public sets with so few are all unusually vague."""
    draw, items = random.Random(name), read(folder, name)
    for count in (2, 3, 4, 5, 7):
        labels = tuple(draw.sample(sorted(set(map(_label, items)) - {"other"}), count))
        kept = [item for item in items if _label(item) in labels][:40]
        yield [_item(item.row.text, labels, (labels.index(_label(item)),)) for item in kept]


def _variations(
    name: str, rows: list[zlavi.Item], public: dict[str, list[zlavi.Item]]
) -> Iterator[TuningSet]:
    draw, source = random.Random(f"{name} {len(rows)}"), source_of(name)
    items = [item for item in rows if _label(item) != "other"][:200]
    labels = tuple(label for label in items[0].row.options if label != "other")
    items = [_relabelled(item, labels) for item in items]
    elsewhere = (one for one in ENGLISH if one not in (name, "medical_abstracts"))
    strangers = [item.row.text for one in elsewhere for item in public[one][:50]]

    off_topic = draw.sample(strangers, round(_OFF_TOPIC_SHARE * len(items)))
    off_topic += draw.sample(written_rows.JUNK, len(items) // 10)
    yield TuningSet(source, _with_strangers(items, off_topic, right=()))

    with_other = [_relabelled(item, (*labels, "other")) for item in items]
    others = draw.sample(strangers, round(_OTHER_SHARE * len(items)))
    yield TuningSet(source, _with_strangers(with_other, others, right=(len(labels),)))

    if name != "medical_abstracts":
        yield TuningSet(source, [_one_or_not(item, items, draw) for item in items[::4]])
        joined = [_joined(draw.sample(items, count)) for count in [1, 2, 2, 3] * (len(items) // 12)]
        yield TuningSet(
            source, _with_strangers(joined, others[: len(joined) // 4], right=()), multi_label=True
        )
        yield TuningSet(source, [_one_or_none(item, items, draw) for item in items[::2]])


def _one_or_not(item: zlavi.Item, items: list[zlavi.Item], draw: random.Random) -> zlavi.Item:
    label = _label(draw.choice([item, draw.choice(items)]))
    return _item(item.row.text, (label, f"not {label}"), (int(label != _label(item)),))


def _one_or_none(item: zlavi.Item, items: list[zlavi.Item], draw: random.Random) -> zlavi.Item:
    label = _label(draw.choice([item, draw.choice(items)]))
    return _item(item.row.text, (label,), (0,) if label == _label(item) else ())


def _joined(items: list[zlavi.Item]) -> zlavi.Item:
    text = " ".join(item.row.text.rstrip(" .") + "." for item in items)
    right = {index for item in items for index in item.gold.right}
    return _item(text, items[0].row.options, tuple(right))


def _with_strangers(
    items: list[zlavi.Item], texts: list[str], right: tuple[int, ...]
) -> list[zlavi.Item]:
    return items + [_item(text, items[0].row.options, right) for text in texts]


def _relabelled(item: zlavi.Item, labels: tuple[str, ...]) -> zlavi.Item:
    return replace(item, row=replace(item.row, options=labels))


def _as_property(item: zlavi.Item) -> zlavi.Item:
    thing = item.row.text.removeprefix("What is the usual color of ").removesuffix("?")
    return replace(item, row=replace(item.row, text=thing, attribute="color"))


def _label(item: zlavi.Item) -> str:
    return item.row.options[item.gold.right[0]]


def _item(text: str, labels: tuple[str, ...], right: tuple[int, ...]) -> zlavi.Item:
    return zlavi.Item(zlavi.Row("", text, labels), zlavi.Gold(right))
