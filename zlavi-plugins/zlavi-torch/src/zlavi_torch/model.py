"""The base of components that run one transformers model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import zlavi
from zlavi_torch.checkpoint import Checkpoint
from zlavi_torch.component import TorchComponent
from zlavi_torch.lean import LeanText

_UNSTATED_LENGTH = 1_000_000
_FEWEST_WORDS = 3


@dataclass
class Model(TorchComponent):
    """Knows its model's revision, precision and size without loading it."""

    model: str
    """A hub name, optionally with `@REVISION`, or a folder."""

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """The weights, at the revision that the settings pin, if any."""
        name = self.model.partition("@")[0]
        pinned = self.context.settings.revisions.get(self.model)
        checkpoint = Checkpoint.locate(f"{name}@{pinned}" if pinned else self.model)
        if not checkpoint.local:
            self.context.revisions[self.model] = checkpoint.revision
        return checkpoint

    @cached_property
    def fingerprint(self) -> object:
        """Its options and source, as for any component, and its weights and precision."""
        return [super().fingerprint, self.network_fingerprint]

    @property
    def network_fingerprint(self) -> object:
        """The class, weights and precision: the key for outputs that no option changes."""
        return [type(self).__name__, self.checkpoint, self.runtime.precision]

    @cached_property
    def tokenizer(self) -> Any:
        """The model's tokenizer."""
        with self.checkpoint.loading():
            from transformers import AutoTokenizer

            folder = self.checkpoint.folder()
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            # Without its files transformers makes one up, to which every word is unknown.
            if len(tokenizer) - len(tokenizer.all_special_ids) < _FEWEST_WORDS:
                raise ValueError("its tokenizer's files are missing.")
            return tokenizer

    @cached_property
    def config(self) -> Any:
        """The model's configuration."""
        with self.checkpoint.loading():
            from transformers import AutoConfig

            return AutoConfig.from_pretrained(self.checkpoint.folder(), trust_remote_code=False)

    @cached_property
    def max_tokens(self) -> int:
        """The longest input that the model takes."""
        stated: int = self.tokenizer.model_max_length
        positions: int = getattr(self.config, "max_position_embeddings", _UNSTATED_LENGTH)
        # RoBERTa and its kin keep two positions for padding.
        return stated if stated <= positions else positions - 2

    @cached_property
    def lean(self) -> LeanText | None:
        """A quicker way to embed texts, which only the default models have."""
        return LeanText.of(self.checkpoint, self.runtime, self.context.progress)

    def describe(self, role: zlavi.Role, scale: zlavi.Scale) -> zlavi.Card:
        """The card of a scorer that uses this model."""
        checkpoint = self.checkpoint
        size = self.context.cache.fact(("parameters", checkpoint), int, self.count_parameters)
        return zlavi.Card(
            role=role,
            scale=scale,
            parameters=size,
            model=checkpoint.name,
            revision=checkpoint.revision,
            precision=self.runtime.precision,
        )

    def count_parameters(self) -> int:
        """The size of the whole architecture, even if only a part is loaded."""
        if self.lean:
            return self.lean.count_parameters()
        with self.checkpoint.loading():
            import torch
            import transformers

            named = next(iter(self.config.architectures or ()), "")
            with torch.device("meta"):
                if architecture := getattr(transformers, named, None):
                    return int(architecture(self.config).num_parameters())
                network = transformers.AutoModel.from_config(self.config, trust_remote_code=False)
                return int(network.num_parameters())

    def load(self, architecture: Any, *, unused: tuple[str, ...] = (), **options: Any) -> Any:
        """Load the weights into a transformers class, ready for inference.

        transformers fills missing weights at random, which gives plausible but wrong scores. So
        any are refused, unless their names start with one of `unused`.
        """
        checkpoint = self.checkpoint
        folder = checkpoint.with_weights(self.context.progress)
        with checkpoint.loading(), self.context.progress.track(f"Loading {checkpoint.name}", None):
            network, report = architecture.from_pretrained(
                folder,
                output_loading_info=True,
                **{"dtype": self.runtime.dtype, "trust_remote_code": False} | options,
            )
            if missing := sorted(
                key for key in report["missing_keys"] if not key.startswith(unused)
            ):
                raise zlavi.UnavailableError(
                    f"The model {checkpoint.name} does not suit {self.name}: it lacks "
                    f"{len(missing)} weights, such as {missing[0]}."
                )
            return self.runtime.prepare(network)
