"""What fusing and learning come to, before an answer is chosen."""

from typing import NamedTuple

from zlavi.data.arrays import Floats, Mask
from zlavi.data.questions import Question


class Beliefs(NamedTuple):
    """Probabilities for some rows."""

    probabilities: Floats
    """Rows by options. A row sums to one, unless each of its options is judged on its own."""
    fit: Floats
    """For each row, the chance that any of its options is right."""


class Evidence(NamedTuple):
    """What a learner sees of some rows that share their options."""

    question: Question
    """One of the rows' questions, for the kind, options and scheme that they share."""
    independent: bool
    """Whether each option is judged on its own."""
    beliefs: Beliefs
    """The fuser's, with no padding."""
    embeddings: Floats

    def take(self, rows: Mask | slice) -> "Evidence":
        """Some of the rows."""
        beliefs = Beliefs(self.beliefs.probabilities[rows], self.beliefs.fit[rows])
        return self._replace(beliefs=beliefs, embeddings=self.embeddings[rows])
