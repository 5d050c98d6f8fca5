"""The labelled sets on which constants are chosen. None of them is a benchmark of the paper."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import zlavi

# WordNet's files of animals, artefacts, body parts, food, natural objects and plants.
_CONCRETE = {"05", "06", "08", "13", "17", "20"}
_MOST_SENSES = 4
_LEAST_WORDS = 9


class _Synset(NamedTuple):
    category: str
    name: str
    hypernym: str | None
    definition: str
    examples: list[str]


def from_folder(folder: Path) -> dict[str, list[zlavi.Item]]:
    """Each JSON Lines file, with the labels beside it."""
    sets = {}
    for path in sorted(folder.glob("*.jsonl")):
        labels = path.with_suffix(".labels.txt")
        sets[path.stem] = list(zlavi.read(path, labels if labels.exists() else None).items)
    return sets


def load(folder: Path, wordnet: Path) -> dict[str, list[zlavi.Item]]:
    """Every set in the folder, CoDa again as properties, and word senses from WordNet."""
    sets = from_folder(folder)
    sets["coda-property"] = list(map(_as_property, sets["coda"]))
    senses = list(_wordnet_senses(wordnet))
    sets["wordnet"] = random.Random(0).sample(senses, len(senses))
    return sets


def _as_property(item: zlavi.Item) -> zlavi.Item:
    thing = item.row.text.removeprefix("What is the usual color of ").removesuffix("?")
    return replace(item, row=replace(item.row, text=thing, attribute="color"))


def _wordnet_senses(folder: Path) -> Iterator[zlavi.Item]:
    """The example sentences of nouns whose senses lie in different categories (Miller 1995)."""
    synsets = dict(map(_synset, _entries(folder / "data.noun")))
    for word, _, count, *fields in map(str.split, _entries(folder / "index.noun")):
        by_category: dict[str, _Synset] = {}
        for synset in (synsets[offset] for offset in fields[-int(count) :]):
            if synset.hypernym:
                by_category.setdefault(synset.category, synset)
        senses = list(by_category.values())[:_MOST_SENSES]
        if len(senses) < 2 or _CONCRETE.isdisjoint(sense.category for sense in senses):
            continue
        names = tuple(synsets[sense.hypernym].name for sense in senses)
        definitions = tuple(sense.definition for sense in senses)
        for right, sense in enumerate(senses):
            for text in sense.examples:
                if word in text.split() and len(text.split()) >= _LEAST_WORDS:
                    row = zlavi.Row(word, text, names, definitions, word=word)
                    yield zlavi.Item(row, zlavi.Gold((right,)))


def _entries(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if not line.startswith(" ")]


def _synset(line: str) -> tuple[str, _Synset]:
    head, gloss = line.split("|", 1)
    offset, category, _, _, name, *rest = head.split()
    hypernym = rest[rest.index("@") + 1] if "@" in rest else None
    definition, examples = gloss.split('; "')[0].strip(), re.findall('"([^"]+)"', gloss)
    return offset, _Synset(category, name.replace("_", " "), hypernym, definition, examples)
