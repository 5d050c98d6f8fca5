"""The default language scorer: small encoders whose scores say whether any label fits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from more_itertools import split_into

import zlavi
from zlavi_sbert.passages import clauses, key_passage, sentences
from zlavi_sbert.relevance import Relevance, Wordings
from zlavi_sbert.scorer import SentenceScorer
from zlavi_torch import all_in_english, is_english

_SHARES = (0.4, 0.6)
_PASSAGE_CHARACTERS = 420
_LEAD_SHARE = 0.5
_FOCUSED_KINDS = ("topic", "opposed", "negated opposed", "detection")
# Every embedding has one size, though a model that is never needed is never fetched.
_BLOCK_SIZE = 384

Reading = tuple[str, Wordings]
"""A text, and the options to compare it with."""


@dataclass
class Encoders(zlavi.Scorer):
    """Two English encoders that err differently, and one for other languages."""

    quick: str = "sentence-transformers/all-MiniLM-L6-v2"
    """It also picks the sentences that matter in a long text."""
    careful: str = "intfloat/e5-small-v2"
    multilingual: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """It is fetched and loaded only for a text or labels that are not English."""

    caches_itself = True

    @cached_property
    def card(self) -> zlavi.Card:
        """That of the two English models together."""
        cards = [one.encoder.card for one in self._encoders[:2]]
        return zlavi.Card(
            role="similarity",
            scale="relevance",
            parameters=sum(card.parameters for card in cards),
            model=" + ".join(card.model for card in cards),
            revision=" + ".join(card.revision for card in cards),
            precision=cards[0].precision,
            spread=1.0,
        )

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """In a multi-label run, each clause is read by itself too."""
        wholes = [_readings(question) for question in questions]
        english = [all_in_english(question) for question in questions]
        scores = [np.mean(rows, axis=0) for rows in self._read(wholes, english)]
        if not self.context.settings.multi_label:
            return scores
        parts = [
            [(clause, readings[0][1]) for clause in clauses(question.text)]
            for question, readings in zip(questions, wholes, strict=True)
        ]
        parts = [some if len(some) > 1 else [] for some in parts]
        return list(map(_with_clauses, scores, self._read(parts, english)))

    def focus(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Question]:
        """A long text is narrowed to its sentences that are nearest to any label."""
        length = _PASSAGE_CHARACTERS * (2 if self.context.settings.multi_label else 1)
        long = {
            index: question
            for index, question in enumerate(questions)
            if question.kind in _FOCUSED_KINDS and len(question.text) > 1.2 * length
        }
        parts = [sentences(question.text) for question in long.values()]
        readings = [
            [(part, options) for part in some]
            for some, ((_, options), *_) in zip(parts, map(_readings, long.values()), strict=True)
        ]
        found = self._read(readings, list(map(all_in_english, long.values())), quickly=True)
        focused = list(questions)
        for index, some, scores in zip(long, parts, found, strict=True):
            named = np.delete(np.array(scores), questions[index].scheme.catch_all, axis=1)
            focused[index] = questions[index].retold(key_passage(some, named.max(axis=1), length))
        return focused

    def embed(self, questions: Sequence[zlavi.Question]) -> zlavi.Floats:
        """See `embed_texts`."""
        texts = [question.text for question in questions]
        return self.embed_texts(texts, [is_english(text) for text in texts])

    def embed_texts(self, texts: Sequence[str], english: Sequence[bool]) -> zlavi.Floats:
        """The English models' embeddings, then the multilingual one's. Unused ones are zero."""
        native = np.array(english, dtype=bool)
        vectors = np.zeros((len(texts), 3, _BLOCK_SIZE), np.float32)
        for block, (relevance, share, rows) in enumerate(self._team(native)):
            if rows.any():
                found = relevance.centred_vectors(list(compress(texts, rows)))[:, :_BLOCK_SIZE]
                vectors[rows, block, : found.shape[1]] = np.sqrt(share) * found
        return zlavi.unit(vectors.reshape(len(texts), -1))

    def _read(
        self, rows: Sequence[Sequence[Reading]], english: Sequence[bool], *, quickly: bool = False
    ) -> Iterator[list[zlavi.Floats]]:
        """The scores of each row's readings, all embedded together."""
        readings = [reading for row in rows for reading in row]
        native = np.repeat(np.array(english, dtype=bool), [len(row) for row in rows])
        totals = [np.zeros(len(wordings[0])) for _, wordings in readings]
        for relevance, share, wanted in self._team(native, (1, 0) if quickly else _SHARES):
            if share and wanted.any():
                texts, wordings = zip(*compress(readings, wanted), strict=True)
                scored = relevance.of(texts, wordings)
                for total, scores in zip(compress(totals, wanted), scored, strict=True):
                    total += share * scores
        return split_into(totals, [len(row) for row in rows])

    def _team(
        self, english: zlavi.Mask, shares: tuple[float, float] = _SHARES
    ) -> list[tuple[Relevance, float, zlavi.Mask]]:
        """Each encoder, its share, and the texts that it reads."""
        quick, careful, multilingual = self._encoders
        return [
            (quick, shares[0], english),
            (careful, shares[1], english),
            (multilingual, 1, ~english),
        ]

    @cached_property
    def _encoders(self) -> list[Relevance]:
        models = (self.quick, self.careful, self.multilingual)
        return [Relevance(SentenceScorer(one).within(self.context, self.name)) for one in models]


def _readings(question: zlavi.Question) -> list[Reading]:
    by_text = defaultdict(list)
    for phrasing in question.similarity:
        by_text[phrasing.text].append(phrasing.options)
    return [(text, tuple(wordings)) for text, wordings in by_text.items()]


def _with_clauses(whole: zlavi.Floats, parts: list[zlavi.Floats]) -> zlavi.Floats:
    """Each label's best score in any part, counting how far it leads or trails the others there."""
    if len(whole) == 1:
        return whole
    scores = np.array([whole, *parts])
    second, first = np.sort(scores, axis=1)[:, -2:].T[..., None]
    lead = scores - np.where(scores == first, second, first)
    best: zlavi.Floats = (scores + _LEAD_SHARE * lead).max(axis=0)
    return best
