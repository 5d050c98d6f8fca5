"""Word-sense questions from WordNet 3's example sentences (Miller 1995)."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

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


def senses_in(folder: Path) -> Iterator[zlavi.Item]:
    """The example sentences of nouns whose senses lie in different categories."""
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
