"""Token sequences merged where they start alike, so that a model reads a shared prefix once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import zlavi
from zlavi_torch import padded

if TYPE_CHECKING:
    import torch


class Span(NamedTuple):
    """Tokens, of which those from `start` on are scored. `start` is at least 1."""

    tokens: Sequence[int]
    start: int


@dataclass(eq=False)
class Tree:
    """A prefix tree laid out as one row of a batch, with each node after its parent."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    readings: list[list[tuple[int, int]]] = field(default_factory=list)
    """For each span, the node that predicts each scored token, and that token."""
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, span: Span, limit: int) -> bool:
        """Add a span, unless the tree would then be a branching one of more than `limit` nodes."""
        inputs, path = span.tokens[:-1], [-1]
        for token in inputs:
            if (node := self._children.get((path[-1], token))) is None:
                break
            path.append(node)
        shared = len(path) - 1
        stays_a_line = shared in (len(self.tokens), len(inputs))
        if not stays_a_line and len(self.tokens) + len(inputs) - shared > limit:
            return False
        for depth in range(shared, len(inputs)):
            self._children[path[-1], inputs[depth]] = len(self.tokens)
            self.parents.append(path[-1])
            path.append(len(self.tokens))
            self.tokens.append(inputs[depth])
            self.depths.append(depth)
        self.readings.append(list(zip(path[span.start :], span.tokens[span.start :], strict=True)))
        return True

    def visibility(self, width: int) -> zlavi.Mask:
        """Which positions each may attend to: itself and its ancestors."""
        visible = np.eye(width, dtype=bool)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                visible[node] |= visible[parent]
        return visible


def prefix_trees(spans: Iterable[Span], limit: int) -> list[Tree]:
    """Trees that hold the spans in order. With a limit of zero, none branches."""
    trees = [Tree()]
    for span in spans:
        if not trees[-1].add(span, limit):
            trees.append(Tree())
            trees[-1].add(span, limit)
    return trees


def log_likelihoods(network: Any, trees: Sequence[Tree]) -> list[list[float]]:
    """The summed log-probability of each span of each tree, from one forward pass."""
    import torch

    inputs = {"input_ids": padded([tree.tokens for tree in trees], 0, network.device)}
    width = inputs["input_ids"].shape[1]
    # A tree that is one line needs no mask, since its padding comes after all that matters.
    if any(tree.depths[-1] + 1 < len(tree.tokens) for tree in trees):
        visible = torch.from_numpy(np.stack([tree.visibility(width) for tree in trees]))
        # Some architectures silently misread a Boolean mask, so it is an additive one.
        mask = torch.zeros(visible.shape, dtype=network.dtype)
        mask.masked_fill_(~visible, torch.finfo(network.dtype).min)
        inputs["attention_mask"] = mask[:, None].to(network.device)
        inputs["position_ids"] = padded([tree.depths for tree in trees], 0, network.device)

    spans = [(row, reading) for row, tree in enumerate(trees) for reading in tree.readings]
    flat = [(row * width + node, token) for row, reading in spans for node, token in reading]
    places, tokens = torch.tensor(flat).T
    wanted, which = places.unique(return_inverse=True)

    def only_wanted(_head: Any, arguments: tuple[torch.Tensor]) -> torch.Tensor:
        return arguments[0].flatten(0, 1)[None, wanted]

    # A hook, rather than calling the head directly, keeps any scaling that the model adds.
    with network.get_output_embeddings().register_forward_pre_hook(only_wanted):
        logits = network(**inputs, use_cache=False).logits[0]
    values = logits.log_softmax(dim=-1, dtype=torch.float32)[which, tokens].cpu()
    sums = (float(some.sum()) for some in values.split([len(reading) for _, reading in spans]))
    return [[next(sums) for _ in tree.readings] for tree in trees]
