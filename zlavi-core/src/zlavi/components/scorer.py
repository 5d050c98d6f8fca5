"""Scorers: questions in, one raw score for each option out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from zlavi.components.base import Component
from zlavi.components.imaginer import Imaginer
from zlavi.data.arrays import Floats
from zlavi.data.pictures import Imagination
from zlavi.data.questions import Question, Row
from zlavi.data.scores import Card


class Scorer(Component, ABC):
    """Judges the options of questions. It knows no task."""

    caches_itself: ClassVar[bool] = False
    """Set it if the scorer caches finer pieces, such as embeddings, and needs no score cache."""

    @abstractmethod
    def score(self, questions: Sequence[Question]) -> Sequence[ArrayLike]:
        """A finite score for each option, higher for better. A masked array can leave some out."""

    @property
    def card(self) -> Card:
        """What a fuser needs to know of this scorer."""
        return Card()

    def suits(self, question: Question) -> bool:
        """Whether it can judge a question at all. A scorer that suits none is never loaded."""
        return True

    def focus(self, questions: Sequence[Question]) -> Sequence[Question]:
        """The questions that all scorers get, with long texts narrowed to what matters."""
        return questions

    @property
    def embeds(self) -> bool:
        """Whether it implements `embed`."""
        return type(self).embed is not Scorer.embed

    def embed(self, questions: Sequence[Question]) -> Floats | None:
        """A unit vector for each question's text, if the scorer has them. Learners need them."""
        return None

    def embed_plain(self, texts: Sequence[str]) -> Floats:
        """The same for bare texts, if it `embeds`."""
        return np.asarray(self.embed([Question.plain(Row("", text, ())) for text in texts]))

    def explain(self, questions: Sequence[Question]) -> Sequence[Sequence[Imagination]]:
        """The pictures behind each question's scores."""
        return [() for _ in questions]


class Vision(Component, ABC):
    """A vision-text model. It is registered as a scorer, and chosen with `--vision`."""

    @abstractmethod
    def scorers(self, imaginers: Sequence[Imaginer], *, text: bool) -> Sequence[Scorer]:
        """Its scorers over these imaginers' pooled pictures. `text` asks for the text control."""

    @abstractmethod
    def imagine(self, text: str, imaginers: Sequence[Imaginer]) -> Sequence[Imagination]:
        """What a text brings to mind."""
