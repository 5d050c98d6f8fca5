"""The four kinds of question. Each words a row in the tuned way or in the paper's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean

from msgspec.structs import replace

import zlavi
from zlavi_tasks import names, published, texts, tuned
from zlavi_tasks.opposites import Opposites
from zlavi_tasks.plan import MOST_OPPOSED_LABELS, Plan, Planner

_MOST_WORDS_IN_A_LABEL = 4


class _Kind(zlavi.Task):
    @cached_property
    def as_published(self) -> bool:
        return self.context.settings.wording == "paper"


class Topic(_Kind):
    """Classification into labels, in the way that the labels call for."""

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """The text is pictured, unless the user chose the labels."""
        question = published.topic(row) if self.as_published else self.planned(row)
        return self.with_pictured_side(question)

    def planned(self, row: zlavi.Row, captions: tuple[str, ...] = ()) -> zlavi.Question:
        """The tuned wording. `captions` replace the labels for the vision model."""
        kind, scheme, _ = self._plan_of(row.options, row.descriptions)
        row = replace(row, text=texts.readable(row.text))
        if _is_yes_or_no(row.options) and texts.asks(row.text):
            return tuned.choice(row)
        question = (
            tuned.rating(row, scheme.ranks) if kind == "rating" else tuned.topic(row, captions)
        )
        if kind in ("rating", "opposed") and texts.has_negation(row.text):
            kind = f"negated {kind}"
        few = 2 <= len(row.options) <= MOST_OPPOSED_LABELS
        if kind == "topic" and few and texts.refuses(row.text, row.options):
            kind = "negated opposed"
        return replace(question, kind=kind, scheme=scheme)

    def with_pictured_side(self, question: zlavi.Question) -> zlavi.Question:
        """Apply `--picture`."""
        if self.context.settings.picture == "labels":
            return replace(question, pictured="options")
        return question

    def plan(self, row: zlavi.Row) -> str:
        """What is special about the labels."""
        if self.as_published or row.own_options or not row.options:
            return ""
        known = set(map(names.plain, row.options))
        if unknown := [one for one in self.context.settings.other if names.plain(one) not in known]:
            raise zlavi.InputError(f"--other names {unknown[0]!r}, which is none of the labels.")
        summary = self._plan_of(row.options, row.descriptions).summary
        return summary and f"Labels: {summary}."

    @cached_property
    def _plan_of(self) -> Callable[[tuple[str, ...], tuple[str, ...]], Plan]:
        embedder = self.context.embedder
        planner = Planner(self.context.settings.other, Opposites(embedder) if embedder else None)
        return lru_cache(maxsize=256)(planner.plan)


class Choice(_Kind):
    """A question with its own options."""

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """The options are pictured."""
        return published.choice(row) if self.as_published else tuned.choice(row)


class Sense(_Kind):
    """The sense of a word in a sentence."""

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """The senses are pictured."""
        if not row.word:
            raise zlavi.InputError(
                f"Row {row.id} names no word to disambiguate: add a `word` column."
            )
        return published.sense(row) if self.as_published else tuned.sense(row)


@dataclass
class Property(_Kind):
    """A property of a thing, such as its colour."""

    attribute: str = ""
    """The property, for rows that name none."""

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """The thing is pictured."""
        row = replace(row, attribute=row.attribute or self.attribute)
        if not row.attribute:
            raise zlavi.InputError(
                f"Row {row.id} names no property: add a `property` column, or use a task such as "
                "property:color."
            )
        return published.property_of(row) if self.as_published else tuned.property_of(row)


class Auto(zlavi.Task):
    """Chooses the kind by what a row holds."""

    def question(self, row: zlavi.Row) -> zlavi.Question:
        """A word means a sense, a property a property, and answers of its own a choice."""
        return self._kind_of(row).question(row)

    def plan(self, row: zlavi.Row) -> str:
        """That of the row's kind."""
        return self._kind_of(row).plan(row)

    def _kind_of(self, row: zlavi.Row) -> _Kind:
        if row.word:
            return self._kinds[Sense]
        if row.attribute:
            return self._kinds[Property]
        as_published = self._kinds[Choice].as_published
        if row.own_options and (as_published or texts.asks(row.text) or _are_answers(row.options)):
            return self._kinds[Choice]
        return self._kinds[Topic]

    @cached_property
    def _kinds(self) -> dict[type[_Kind], _Kind]:
        return {kind: kind().within(self.context) for kind in (Topic, Choice, Sense, Property)}


def _are_answers(options: tuple[str, ...]) -> bool:
    """Labels are short. Sentences answer or continue the text, even if it asks nothing."""
    return fmean(len(option.split()) for option in options) > _MOST_WORDS_IN_A_LABEL


def _is_yes_or_no(labels: tuple[str, ...]) -> bool:
    return len(labels) == 2 and set(map(str.casefold, labels)) == {"yes", "no"}
