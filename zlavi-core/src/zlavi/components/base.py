"""What all components have: typed options, and the context of the solver that built them."""

from __future__ import annotations

import dataclasses
import hashlib
import sys
import uuid
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from zlavi.components.progress import Progress
from zlavi.data.settings import Settings
from zlavi.storage.cache import Cache

if TYPE_CHECKING:
    from zlavi.components.registry import Registry
    from zlavi.components.scorer import Scorer


@dataclass
class Context:
    """What a solver shares with its components."""

    settings: Settings = field(default_factory=Settings)
    cache: Cache = field(default_factory=Cache)
    progress: Progress = field(default_factory=Progress)
    counts: Counter[str] = field(default_factory=Counter)
    """Events for the run's summary, such as "unreadable pictures"."""
    registry: Registry | None = None
    embedder: Scorer | None = None
    """The first language scorer that embeds texts, whose embeddings others can use too."""
    revisions: dict[str, str] = field(default_factory=dict)
    """Of the hub models in use so far, for a saved classifier to pin."""


@dataclass
class Component:
    """A dataclass whose fields are its options. Making one must be cheap: load models on use."""

    @cached_property
    def context(self) -> Context:
        """The solver's context. A component made by hand has the defaults and a private cache."""
        return Context()

    @cached_property
    def name(self) -> str:
        """What the user called it, argument included unless that is secret."""
        return type(self).__name__.lower()

    @cached_property
    def fingerprint(self) -> object:
        """All that determines its results, for cache keys: by default its options and source."""
        source = Path(getattr(sys.modules[type(self).__module__], "__file__", None) or "")
        code = source.read_bytes() if source.is_file() else uuid.uuid4().bytes
        # An option that is only named like a secret, such as `sort_key`, may change the results.
        options = {
            option.name: getattr(self, option.name)
            for option in dataclasses.fields(self)
            if not option.metadata.get("secret")
        }
        return [type(self).__qualname__, hashlib.sha256(code).digest(), options]

    def option_values(self) -> dict[str, Any]:
        """The options in force."""
        return {option.name: getattr(self, option.name) for option in dataclasses.fields(self)}

    def within(self, context: Context, name: str | None = None) -> Self:
        """Join a solver."""
        vars(self).update(context=context, name=name or self.name)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Only the options travel to other processes, not models or connections."""
        return self.option_values()
