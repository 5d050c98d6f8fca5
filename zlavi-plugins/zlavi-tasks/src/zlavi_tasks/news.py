"""The topic sets: AG News (Zhang et al. 2015) and Situation (Mayhew et al. 2018)."""

import csv

import zlavi
from zlavi_tasks import published
from zlavi_tasks.files import read_lines
from zlavi_tasks.kinds import Topic
from zlavi_tasks.templates import filled

_NEWS = ("political news", "sports news", "business news", "technology news")
_NEWS_CAPTIONS = ("world news", "sports news", "business news", "tech news")
_SITUATIONS = {
    "infra": "need infrastructures",
    "water": "need water",
    "crimeviolence": "crime violence",
    "med": "need medical assistance",
    "search": "search people",
    "regimechange": "regime change and rebellion",
    "shelter": "need shelter",
    "food": "need food",
    "utils": "need utilities",
    "terrorism": "terrorist activity",
    "evac": "danger and evacuation",
}
_SITUATION_CONTINUATIONS = _SITUATIONS | {
    "infra": "need infrastructure",
    "med": "medical assistance",
    "regimechange": "regime change",
    "evac": "danger evacuation",
}


class AgNews(Topic):
    """The test split."""

    def items(self) -> list[zlavi.Item]:
        """The published protocol joins title and description with no space."""
        _header, *records = csv.reader(read_lines(self.context, "ag-news/test.csv"))
        gap = "" if self.as_published else " "
        return [
            zlavi.Item(
                zlavi.Row(str(number), title + gap + body, _NEWS), zlavi.Gold((int(label) - 1,))
            )
            for number, (label, title, body) in enumerate(records, start=1)
        ]

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """The paper gave the vision model other labels."""
        captions = _NEWS_CAPTIONS if row.options == _NEWS else ()
        if self.as_published:
            return self.with_pictured_side(published.topic(row, "sequence", captions=captions))
        return self.with_pictured_side(self.planned(row, captions))


class Situation(Topic):
    """The test rows that have exactly one of the eleven labels."""

    labels = tuple(_SITUATIONS.values())

    def items(self) -> list[zlavi.Item]:
        """A row's id is its line in the file."""
        keys = list(_SITUATIONS)
        records = (line.split("\t", 1) for line in read_lines(self.context, "situation/test.txt"))
        return [
            zlavi.Item(
                zlavi.Row(str(number), text.strip(), self.labels), zlavi.Gold((keys.index(key),))
            )
            for number, (key, text) in enumerate(records, start=1)
            if key in _SITUATIONS
        ]

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """The paper gave causal models shorter labels, and the vision model longer ones."""
        if row.options != self.labels:
            return super().question(row)
        captions = filled("{} situation", row.options)
        if self.as_published:
            continuations = tuple(_SITUATION_CONTINUATIONS.values())
            return self.with_pictured_side(published.topic(row, "answer", continuations, captions))
        return self.with_pictured_side(self.planned(row, captions))
