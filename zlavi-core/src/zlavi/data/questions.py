"""What is asked. Gold labels travel beside a row, never in it, so no scorer can see one."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace


class Row(Struct, frozen=True):
    """A text and its options, before any wording."""

    id: str
    text: str
    options: tuple[str, ...]
    descriptions: tuple[str, ...] = ()
    """Empty, or one for each option ("" where an option has none)."""
    own_options: bool = False
    """Whether the options came with the row, rather than from labels that all rows share."""
    word: str = ""
    """The word of the text whose sense is wanted."""
    position: int | None = None
    """Which of the text's space-separated tokens is that word, if known."""
    attribute: str = ""
    """The property wanted of the thing that the text names, such as "color"."""

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to ask about."""
        return not self.text or self.text.isspace()


class Gold(Struct, frozen=True, omit_defaults=True):
    """The truth about a row. Only metrics read it."""

    right: tuple[int, ...]
    """Indices of the right options. It is empty if no option applies."""
    group: str = ""
    """Metrics are computed within each group, then averaged."""
    distribution: tuple[float, ...] = ()
    """How often each option is true, for rank correlation."""


class Item(Struct, frozen=True):
    """A row, its truth if known, and the input cells that the output must keep."""

    row: Row
    gold: Gold | None = None
    cells: Mapping[str, Any] | None = None


class Phrasing(Struct, frozen=True):
    """One way to put a question: a text, and a counterpart for each option."""

    text: str
    options: tuple[str, ...]

    def narrowed(self, kept: Sequence[int]) -> Self:
        """The same phrasing with only the options at these indices."""
        return replace(self, options=tuple(self.options[index] for index in kept))


class Completion(Phrasing, frozen=True):
    """A prefix that each option continues, for causal language models."""

    suffix: str = ""
    span: Literal["answer", "first", "sequence"] = "answer"
    """The tokens that count: the option's, only its first, or all of prefix, option and suffix."""
    neutral: str = ""
    """The prefix without the question, to show how likely an option is anyway. Empty for none."""


class Contrast(Phrasing, frozen=True):
    """A pair in which an option gets no credit for matching everyday texts as well.

    It suits answers, but not labels: a label that matches any text tends to be a large class.
    """


class Unpictured(Phrasing, frozen=True):
    """Captions that suit no picture. If a question has any, the text tower compares only them."""


class Scheme(Struct, frozen=True, omit_defaults=True):
    """How a question's options relate to each other. Only fusers and learners read it."""

    catch_all: tuple[int, ...] = ()
    """Indices of the options which mean that no other applies."""
    ranks: tuple[float, ...] = ()
    """For options in an order, such as ratings: each one's place, from -1 to 1."""


_VIEWS = ("similarity", "entailment", "completion", "quiz", "captions")


class Question(Struct, frozen=True):
    """A row worded for every family of model. Scores are averaged over a view's phrasings."""

    id: str
    kind: str
    """Selects the fusion weights: "topic", "sense", "choice", "property" or a plugin's own."""
    text: str
    options: tuple[str, ...]
    similarity: tuple[Phrasing, ...]
    """Texts to compare, for sentence encoders."""
    entailment: tuple[Phrasing, ...]
    """Premise and hypotheses."""
    completion: tuple[Completion, ...]
    quiz: tuple[Phrasing, ...]
    """A question under which the options can be listed by letter. It may be empty."""
    captions: tuple[Phrasing, ...]
    """Texts for the vision model."""
    pictured: Literal["text", "options"] = "text"
    """The side of each caption pair that is imagined."""
    scheme: Scheme = Scheme()
    is_excerpt: bool = False
    """Whether `text` stands for a longer one."""

    @classmethod
    def plain(cls, row: Row, kind: str = "topic") -> Self:
        """Word a row with no prompt at all: a starting point for tasks and tests."""
        pair = (Phrasing(row.text, row.options),)
        completion = Completion(row.text, tuple(f" {option}" for option in row.options))
        return cls(row.id, kind, row.text, row.options, pair, pair, (completion,), pair, pair)

    def narrowed(self, kept: Sequence[int]) -> Self:
        """The same question with only the options at these indices."""
        views = {
            view: tuple(phrasing.narrowed(kept) for phrasing in getattr(self, view))
            for view in _VIEWS
        }
        options = tuple(self.options[index] for index in kept)
        return replace(self, options=options, scheme=Scheme(), **views)

    def retold(self, text: str) -> Self:
        """The same question about another text, such as a passage of its own."""
        views = {
            view: tuple(
                replace(phrasing, text=phrasing.text.replace(self.text, text))
                for phrasing in getattr(self, view)
            )
            for view in _VIEWS
        }
        return replace(self, text=text, is_excerpt=True, **views)
