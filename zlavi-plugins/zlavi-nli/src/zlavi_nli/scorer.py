"""Equation 3: does the text entail each option's hypothesis?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
from msgspec.structs import replace

import zlavi
from zlavi_torch import Model, all_in_english

_SHORT_NAMES = {"bart": "facebook/bart-large-mnli", "roberta": "FacebookAI/roberta-large-mnli"}
_LEAST_PREMISE_TOKENS = 8
# No token is longer than this, so that the rest of a long premise need not even be tokenized.
_MOST_CHARACTERS_IN_A_TOKEN = 32

Pair = tuple[str, str]


@dataclass
class EntailmentScorer(Model, zlavi.Scorer):
    """Scores as the transformers zero-shot pipeline does: entailment logits across options."""

    model: str = "bart"
    kinds: tuple[str, ...] = ()
    """The kinds of question that it judges. By default all."""
    english_only: bool = False
    """Leave other languages to the other scorers."""

    caches_itself = True

    def __post_init__(self) -> None:
        """Spell out a short name."""
        self.model = _SHORT_NAMES.get(self.model.lower(), self.model)

    @cached_property
    def card(self) -> zlavi.Card:
        """Log-probabilities of the entailment view. Nats mean the same in any model."""
        return replace(self.describe("entailment", "log-probability"), spread=1.0)

    def suits(self, question: zlavi.Question) -> bool:
        """See `kinds` and `english_only`."""
        wanted = not self.kinds or question.kind in self.kinds
        return wanted and (not self.english_only or all_in_english(question))

    def score(self, questions: Sequence[zlavi.Question]) -> list[zlavi.Floats]:
        """The logarithm of each option's mean probability over the phrasings."""
        pairs = [
            (phrasing.text, hypothesis)
            for question in questions
            for phrasing in question.entailment
            for hypothesis in phrasing.options
        ]
        shelf = self.context.cache.shelf("scores", self.network_fingerprint, float)
        logits = iter(shelf.through(pairs, self._entailment_logits))
        tables = (
            np.array([list(islice(logits, len(one.options))) for one in question.entailment])
            for question in questions
        )
        return [zlavi.safe_log(zlavi.softmax(table).mean(axis=0)) for table in tables]

    def _entailment_logits(self, pairs: list[Pair]) -> Iterator[dict[Pair, float]]:
        label = self._entailment_label
        encoded = self._encode(pairs)

        def forward(batch: list[Pair]) -> list[float]:
            inputs = self.tokenizer.pad(
                [encoded[pair] for pair in batch], padding_side="right", return_tensors="pt"
            )
            logits = self._network(**inputs.to(self.runtime.device)).logits
            values: list[float] = logits[:, label].tolist()
            return values

        return self.batcher.run({pair: len(encoded[pair]["input_ids"]) for pair in pairs}, forward)

    def _encode(self, pairs: list[Pair]) -> dict[Pair, dict[str, list[int]]]:
        """Tokenize, cutting premises and never hypotheses."""
        # A literal "</s>" in a text must stay text: BART reads its answer at that token.
        tokenize = partial(self.tokenizer, split_special_tokens=True, verbose=False)
        limit = self.max_tokens
        hypotheses = list({hypothesis for _, hypothesis in pairs})
        for hypothesis, ids in zip(hypotheses, tokenize(hypotheses)["input_ids"], strict=True):
            if len(ids) > limit - _LEAST_PREMISE_TOKENS:
                raise zlavi.InputError(
                    f"The option in {hypothesis[:60]!r}... has {len(ids):,} tokens, and leaves "
                    f"no room for the text in the {limit:,} that {self.model} reads."
                )
        encoded = tokenize(
            [premise[: limit * _MOST_CHARACTERS_IN_A_TOKEN] for premise, _ in pairs],
            [hypothesis for _, hypothesis in pairs],
            truncation="only_first",
            max_length=limit,
        )
        rows = {pair: {name: encoded[name][n] for name in encoded} for n, pair in enumerate(pairs)}
        cut = {premise for (premise, _), row in rows.items() if len(row["input_ids"]) == limit}
        self.context.counts[f"texts cut for {self.name}"] += len(cut)
        return rows

    @cached_property
    def _entailment_label(self) -> int:
        labels: dict[int, str] = self.config.id2label
        for index, name in labels.items():
            if name.lower().startswith("entail"):
                return index
        raise zlavi.InputError(
            f"{self.model} is no entailment model: its labels are {', '.join(labels.values())}."
        )

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModelForSequenceClassification

        network = self.load(AutoModelForSequenceClassification)
        network.config.use_cache = False
        return network
