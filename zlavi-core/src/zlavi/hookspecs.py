"""The hooks. A plugin is a module, named in the `zlavi` entry-point group, that implements some."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pluggy

API_VERSION = 1
"""A plugin states the version that it was written for as `ZLAVI_API`."""

hookspec = pluggy.HookspecMarker("zlavi")
hookimpl = pluggy.HookimplMarker("zlavi")


@dataclass(frozen=True)
class Factory:
    """A named way to make a component."""

    name: str
    target: object
    """The class, or "module:Class" to import it only when it is used."""
    summary: str = ""
    _: KW_ONLY
    argument: str | None = None
    """The option that `NAME:ARGUMENT` sets."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Options that differ from the class's own defaults."""


@hookspec
def zlavi_tasks() -> Iterable[Factory]:
    """Factories of `Task`."""
    return ()


@hookspec
def zlavi_imaginers() -> Iterable[Factory]:
    """Factories of `Imaginer`."""
    return ()


@hookspec
def zlavi_scorers() -> Iterable[Factory]:
    """Factories of `Scorer` or `Vision`."""
    return ()


@hookspec
def zlavi_fusers() -> Iterable[Factory]:
    """Factories of `Fuser`."""
    return ()


@hookspec
def zlavi_executors() -> Iterable[Factory]:
    """Factories of `Executor`."""
    return ()


@hookspec
def zlavi_formats() -> Iterable[Factory]:
    """Factories of `Format`, each named for the ending of its files."""
    return ()


@hookspec
def zlavi_commands() -> Iterable[Factory]:
    """Subcommands, whose targets are `click.Command` objects."""
    return ()


@hookspec
def zlavi_learners() -> Iterable[Factory]:
    """Factories of `Learner`."""
    return ()


@hookspec
def zlavi_loaders() -> Iterable[Factory]:
    """Functions of a path and settings, that give the `Classifier` saved there."""
    return ()


@hookspec
def zlavi_presets() -> Iterable[Factory]:
    """Presets, whose targets map fields of `Settings` to values that differ from the default."""
    return ()


@hookspec
def zlavi_weights() -> Iterable[Factory]:
    """Fusion weights. Each is named for a kind of question, and its target maps role to weight."""
    return ()
