"""How likely a causal model finds the continuations of a prefix."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from more_itertools import ilen, longest_common_prefix, partition, split_into

import zlavi
from zlavi_gpt.tree import Span, Tree, log_likelihoods, prefix_trees
from zlavi_torch import Model, Runtime

# Architectures that are tested to follow a custom mask and positions. Others read each option
# on a row of its own, which is slower but right for any model.
BRANCHING = frozenset(
    {"gpt2", "gpt_neo", "gptj", "gpt_neox", "llama", "mistral", "opt", "qwen2", "qwen3"}
)
_MOST_TOKENS = 2048
_MOST_CHARACTERS_IN_A_TOKEN = 32

Group = tuple[zlavi.Completion, ...]
"""Completions to read together, since they may start alike."""


class Likelihood(NamedTuple):
    """For each option of a completion, its scored tokens' summed log-probability and number."""

    total: list[float]
    tokens: list[int]


class CausalModel(Model):
    """Any model that transformers loads as a causal one."""

    def likelihoods(self, groups: Sequence[Group]) -> list[list[Likelihood]]:
        """The likelihood of each completion in each group."""
        shelf = self.context.cache.shelf("scores", self.network_fingerprint, list[Likelihood])
        return shelf.through(groups, self._compute)

    def _compute(self, groups: list[Group]) -> Iterator[dict[Group, list[Likelihood]]]:
        forests = {
            group: prefix_trees(
                (span for one in group for span in self._spans(one)), self._branching_limit
            )
            for group in groups
        }
        owners = {tree: group for group, trees in forests.items() for tree in trees}
        totals: dict[Tree, list[float]] = {}

        def gathered(group: Group) -> list[Likelihood]:
            widths = [len(completion.options) for completion in group]
            sums = (total for tree in forests[group] for total in totals[tree])
            counts = (len(reading) for tree in forests[group] for reading in tree.readings)
            return list(map(Likelihood, split_into(sums, widths), split_into(counts, widths)))

        # Lines longer than the limit stay out of batches that get a custom mask.
        batches = (
            batch
            for some in partition(lambda tree: len(tree.tokens) > self._branching_limit, owners)
            for batch in self.batcher.run({tree: len(tree.tokens) for tree in some}, self._forward)
        )
        for batch in batches:
            totals |= batch
            touched = {owners[tree] for tree in batch}
            yield {one: gathered(one) for one in touched if all(map(totals.get, forests[one]))}

    def _forward(self, trees: list[Tree]) -> list[list[float]]:
        return log_likelihoods(self._network, trees)

    def _spans(self, completion: zlavi.Completion) -> Iterator[Span]:
        """Prefix and option are tokenized together, as they may merge where they meet."""
        limit = min(self.max_tokens, _MOST_TOKENS)
        prefix = completion.text[-limit * _MOST_CHARACTERS_IN_A_TOKEN :]
        suffix = completion.suffix if completion.span == "sequence" else ""
        texts = [prefix, *(prefix + option + suffix for option in completion.options)]
        context, *sequences = self.tokenizer(
            texts, split_special_tokens=True, verbose=False
        ).input_ids
        # One cut for all options keeps their scores comparable.
        cut = max(max(map(len, sequences)) + 1 - limit, 0)
        self.context.counts[f"texts cut for {self.name}"] += bool(cut)
        for option, tokens in zip(completion.options, sequences, strict=True):
            start = min(ilen(longest_common_prefix([context, tokens])), len(tokens) - 1) - cut
            if cut and start < 1:
                raise zlavi.InputError(
                    f"An option beside {option[:60]!r} leaves no room for the text in the "
                    f"{limit:,} tokens that {self.model} reads."
                )
            span = Span(tokens[cut:], start)
            if start < 1:  # Nothing precedes the first token to be scored.
                span = Span(
                    [self.tokenizer.bos_token_id or self.tokenizer.eos_token_id, *tokens], 1
                )
            if completion.span == "sequence":
                span = Span(span.tokens, 1)
            elif completion.span == "first":
                span = Span(span.tokens[: span.start + 1], span.start)
            yield span

    @cached_property
    def _branching_limit(self) -> int:
        """Local attention goes by place in the row, so a tree must fit inside one window."""
        if self.config.model_type not in BRANCHING:
            return 0
        windows = (getattr(self.config, name, None) for name in ("window_size", "sliding_window"))
        return min(_MOST_TOKENS, self.max_tokens, *filter(None, windows))

    @cached_property
    def _network(self) -> Any:
        import torch
        from transformers import AutoModelForCausalLM

        options: dict[str, Any] = {}
        if self.runtime.device == "cuda":
            options["device_map"] = "auto"  # accelerate spreads the layers over all GPUs.
        elif self.runtime == Runtime("cpu", "bf16") and self.config.dtype != torch.bfloat16:
            # A model that was not trained in bf16 has activations that bf16 cannot hold.
            options["dtype"] = torch.float32
        return self.load(AutoModelForCausalLM, **options)
