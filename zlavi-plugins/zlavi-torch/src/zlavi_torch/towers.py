"""BERT, MPNet and SigLIP's text tower, for inference only. Tests hold them to transformers'."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from zlavi_torch.packing import fuse_gelu
from zlavi_torch.quantising import QuantisedLinear

Weights = Callable[[str], Tensor]
"""A checkpoint's tensors by name."""


class Parts:
    """Makes layers of a checkpoint's tensors."""

    def __init__(self, weights: Weights, config: Mapping[str, Any], dtype: torch.dtype) -> None:
        """`config` holds every setting that the layers need."""
        self.weights, self.config, self.dtype = weights, config, dtype

    def linear(self, *names: str) -> nn.Linear:
        """Several layers that take the same input become one."""
        layer = nn.Linear(1, 1, device="meta")
        layer.weight, layer.bias = (self._joined(names, part) for part in ("weight", "bias"))
        layer.out_features, layer.in_features = layer.weight.shape
        return layer

    def norm(self, name: str) -> nn.LayerNorm:
        """A layer normalisation."""
        norm = nn.LayerNorm(
            self.config["hidden_size"], self.config["layer_norm_eps"], device="meta"
        )
        norm.weight, norm.bias = (self._joined([name], part) for part in ("weight", "bias"))
        return norm

    def table(self, name: str) -> nn.Embedding:
        """It stays in the file's own precision, so only the rows in use are ever read."""
        table: nn.Embedding = nn.Embedding.from_pretrained(self.weights(f"{name}.weight"))
        return table

    def _joined(self, names: Sequence[str], part: str) -> nn.Parameter:
        tensors = [self.weights(f"{name}.{part}").to(self.dtype) for name in names]
        joined = torch.cat(tensors) if len(tensors) > 1 else tensors[0]  # `cat` always copies.
        return nn.Parameter(joined, requires_grad=False)


class Attention(nn.Module):
    """Self-attention."""

    def __init__(self, project: nn.Linear, merge: nn.Linear, heads: int) -> None:
        """`project` gives the queries, keys and values."""
        super().__init__()
        self.project, self.merge, self.heads = project, merge, heads

    def forward(self, states: Tensor, mask: Tensor | None = None, first: int = 0) -> Tensor:
        """The outputs from position `first` on."""
        by_head = self.project(states).unflatten(-1, (3, self.heads, -1))
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(queries[:, :, first:], keys, values, mask)
        merged: Tensor = self.merge(mixed.transpose(1, 2).flatten(2))
        return merged


class Perceptron(nn.Module):
    """Two linear layers with a GELU between them."""

    def __init__(self, up: nn.Linear, down: nn.Linear, gelu: Literal["none", "tanh"]) -> None:
        """`gelu` is the approximation."""
        super().__init__()
        self.up, self.down, self.gelu = up, down, gelu

    def forward(self, states: Tensor) -> Tensor:
        """A packed layer applies the GELU itself."""
        if fuse_gelu(self.up, self.gelu):
            hidden = self.up(states)
        else:
            # torch's tanh form takes four times as long, and differs by less than int8 rounds.
            form = "none" if isinstance(self.up, QuantisedLinear) else self.gelu
            hidden = functional.gelu(self.up(states), approximate=form)
        outputs: Tensor = self.down(hidden)
        return outputs


class _AttentionNames(NamedTuple):
    projections: tuple[str, str, str]
    merge: str
    norm: str


class Encoder(nn.Module):
    """What BERT and MPNet share. They differ only in how they tell positions."""

    def __init__(self, parts: Parts, names: _AttentionNames) -> None:
        """`names` are those within each layer's attention."""
        super().__init__()
        self.dtype = parts.dtype
        self.words = parts.table("embeddings.word_embeddings")
        self.places = parts.table("embeddings.position_embeddings")
        self.norm = parts.norm("embeddings.LayerNorm")
        layers = (f"encoder.layer.{n}" for n in range(parts.config["num_hidden_layers"]))
        self.layers = nn.ModuleList(self._layer(parts, layer, names) for layer in layers)

    def encode(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """The last layer's states. `mask` is as torch's attention takes it."""
        states: Tensor = self.norm(embedded.to(self.dtype))
        layer: Any
        for layer in self.layers:
            attention, first_norm, perceptron, second_norm = layer
            states = first_norm(attention(states, mask).add_(states))
            states = second_norm(perceptron(states).add_(states))
        return states

    @staticmethod
    def _layer(parts: Parts, name: str, names: _AttentionNames) -> nn.ModuleList:
        project = parts.linear(*(f"{name}.attention.{one}" for one in names.projections))
        merge = parts.linear(f"{name}.attention.{names.merge}")
        up, down = parts.linear(f"{name}.intermediate.dense"), parts.linear(f"{name}.output.dense")
        return nn.ModuleList([
            Attention(project, merge, parts.config["num_attention_heads"]),
            parts.norm(f"{name}.attention.{names.norm}"),
            Perceptron(up, down, "none"),
            parts.norm(f"{name}.output.LayerNorm"),
        ])  # fmt: skip


class Bert(Encoder):
    """Gives the last layer's states."""

    def __init__(self, parts: Parts) -> None:
        """Every token has the first type."""
        projections = "self.query", "self.key", "self.value"
        super().__init__(parts, _AttentionNames(projections, "output.dense", "output.LayerNorm"))
        self.types = parts.table("embeddings.token_type_embeddings")

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`mask` is false for padding."""
        embedded = self.words(ids) + self.places.weight[: ids.shape[1]] + self.types.weight[0]
        return self.encode(embedded, mask[:, None, None])


class Mpnet(Encoder):
    """Gives the last layer's states. Each head has a bias for the distance between two tokens."""

    _FIRST_PLACE = 2
    _BUCKETS, _EXACT, _FARTHEST = 16, 8, 128

    def __init__(self, parts: Parts) -> None:
        """All layers share the biases."""
        projections = "attn.q", "attn.k", "attn.v"
        super().__init__(parts, _AttentionNames(projections, "attn.o", "LayerNorm"))
        self.distances = parts.table("encoder.relative_attention_bias")

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`mask` is false for padding."""
        places = torch.arange(ids.shape[1], device=ids.device)
        embedded = self.words(ids) + self.places(places + self._FIRST_PLACE)
        biases = self.distances(self._buckets(places - places[:, None])).permute(2, 0, 1)
        masked = biases.to(self.dtype).where(mask[:, None, None], -torch.inf)
        return self.encode(embedded, masked.contiguous())

    def _buckets(self, offsets: Tensor) -> Tensor:
        """In each direction, near tokens have a bucket each, and far ones share ever wider ones."""
        distances = offsets.abs()
        ratios = (distances / self._EXACT).clamp_min(1)
        growth = ratios.log() / math.log(self._FARTHEST / self._EXACT)
        far = self._EXACT + (growth * (self._BUCKETS - self._EXACT)).long()
        buckets = distances.minimum(far).clamp_max(self._BUCKETS - 1)
        return buckets + self._BUCKETS * (offsets > 0)


class SiglipText(nn.Module):
    """Gives the embedding of each text."""

    def __init__(self, parts: Parts) -> None:
        """The vision tower's weights are never read."""
        super().__init__()
        self.dtype = parts.dtype
        self.words = parts.table("text_model.embeddings.token_embedding")
        self.places = parts.table("text_model.embeddings.position_embedding")
        names = (f"text_model.encoder.layers.{n}" for n in range(parts.config["num_hidden_layers"]))
        self.layers = nn.ModuleList(self._layer(parts, name) for name in names)
        self.norm = parts.norm("text_model.final_layer_norm")
        self.head = parts.linear("text_model.head")

    def forward(self, ids: Tensor) -> Tensor:
        """It was trained with no mask, on texts padded to its full length."""
        states = (self.words(ids) + self.places.weight).to(self.dtype)
        layer: Any
        for layer in self.layers:
            first_norm, attention, second_norm, perceptron = layer
            # Only the last position is pooled, so the last layer leaves out the others.
            first = -1 if layer is self.layers[-1] else 0
            states = attention(first_norm(states), first=first).add_(states[:, first:])
            states = perceptron(second_norm(states)).add_(states)
        embeddings: Tensor = self.head(self.norm(states[:, -1]))
        return embeddings

    @staticmethod
    def _layer(parts: Parts, name: str) -> nn.ModuleList:
        project = parts.linear(*(f"{name}.self_attn.{one}_proj" for one in "qkv"))
        merge = parts.linear(f"{name}.self_attn.out_proj")
        return nn.ModuleList([
            parts.norm(f"{name}.layer_norm1"),
            Attention(project, merge, parts.config["num_attention_heads"]),
            parts.norm(f"{name}.layer_norm2"),
            Perceptron(parts.linear(f"{name}.mlp.fc1"), parts.linear(f"{name}.mlp.fc2"), "tanh"),
        ])  # fmt: skip
