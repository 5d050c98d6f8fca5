"""Finding plugins, and making their components by name."""

import dataclasses
import pkgutil
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

import msgspec
import pluggy

from zlavi import hookspecs
from zlavi.components.base import Component, Context
from zlavi.components.secrets import secret_options, without_secrets
from zlavi.data.errors import InputError, UnavailableError
from zlavi.data.settings import Settings, catalogue
from zlavi.hookspecs import API_VERSION, Factory

Kind = Literal[
    "task", "imaginer", "scorer", "fuser", "weight", "learner", "preset", "executor", "format",
    "command", "loader",
]  # fmt: skip
DATA_KINDS = ("weight", "preset", "command", "loader")
"""The kinds whose targets are no components, and so have no options."""
Built = TypeVar("Built", bound=Component)


class Entry(NamedTuple):
    """A factory, and the package that registered it."""

    kind: Kind
    factory: Factory
    package: str
    version: str

    @property
    def full_name(self) -> str:
        """The name that still works when another package claims the short one."""
        return f"{self.package}/{self.factory.name}"

    def load(self) -> Any:
        """Import the factory's target."""
        target = self.factory.target
        try:
            return pkgutil.resolve_name(target) if isinstance(target, str) else target
        except Exception as error:  # A stranger's module can fail in any way.
            raise UnavailableError(f"Cannot load {self.full_name}: {error!r}") from error


class Registry:
    """The components on offer. A broken plugin is noted in `problems` and stops nothing else."""

    def __init__(self) -> None:
        """Start with no plugins."""
        self.entries: list[Entry] = []
        self.problems: list[str] = []
        self._installed = 0
        """How many of the entries came from entry points, rather than by hand."""

    @classmethod
    def installed(cls) -> Self:
        """Load every plugin in the `zlavi` entry-point group."""
        registry = cls()
        for point in sorted(entry_points(group="zlavi"), key=lambda point: point.value):
            about = point.dist.metadata if point.dist else {"Name": point.name, "Version": ""}
            try:
                registry.add(point.load(), about["Name"], about["Version"])
            except (Exception, SystemExit) as error:
                registry.problems.append(
                    f"The plugin {about['Name']} failed to load: {type(error).__name__}: {error}"
                )
        registry._installed = len(registry.entries)
        return registry

    def add(self, plugin: object, package: str = "local", version: str = "") -> None:
        """Register a module or object that implements hooks."""
        if (written_for := getattr(plugin, "ZLAVI_API", API_VERSION)) != API_VERSION:
            raise UnavailableError(
                f"{package} is written for plugin API {written_for}, but this zlavi has API "
                f"{API_VERSION}. Upgrade whichever is older."
            )
        # A manager for each plugin keeps one's mistakes from touching another.
        manager = pluggy.PluginManager("zlavi")
        manager.add_hookspecs(hookspecs)
        manager.register(plugin, package)
        manager.check_pending()
        offered = [
            Entry(kind, factory, package, version)
            for kind in get_args(Kind)
            for factories in getattr(manager.hook, f"zlavi_{kind}s")()
            for factory in factories
        ]
        if not all(isinstance(entry.factory, Factory) for entry in offered):
            raise TypeError("hooks must return a list of zlavi.Factory")
        for entry in offered:
            self.entries.append(entry)
            if len(rivals := self._named(entry.kind, entry.factory.name)) > 1:
                self.problems.append(_clash(rivals))

    @property
    def versions(self) -> dict[str, str]:
        """Of each package that registered anything."""
        return {entry.package: entry.version for entry in self.entries}

    def names(self, kind: Kind) -> list[str]:
        """The short names of one kind."""
        return sorted({entry.factory.name for entry in self.entries if entry.kind == kind})

    def check_options(self, options: Mapping[str, Mapping[str, Any]], context: Context) -> None:
        """Refuse options that no component has, and say so of those that nothing will read."""
        settings = context.settings
        specs = [*settings.scorers, *settings.imaginers, settings.fuser, settings.executor or ""]
        if settings.imaginers != ("none",):
            specs += ["vision", settings.vision, catalogue()["default_vision"]]
        in_use = {spec.partition(":")[0].rpartition("/")[2] for spec in specs}
        for name, values in options.items():
            entries = self._components(name)
            if not entries and name != "vision":
                raise InputError(f"Options were given for {name!r}, but no plugin has that name.")
            if len(entries) == 1:
                _check_names(entries[0], values)
            # Tasks, formats and learners are chosen for each call, so they may yet be used.
            idle = all(
                entry.kind in ("scorer", "imaginer", "fuser", "executor") for entry in entries
            )
            if idle and name not in in_use:
                context.progress.notice(
                    f"The options for {name!r} have no effect: this run does not use it."
                )

    def settings(self, preset: str, **overrides: Any) -> Settings:
        """A preset's settings, with every override that is not None."""
        presets = catalogue()["presets"]
        if preset in presets:
            values = presets[preset]
        elif self._named("preset", preset):
            values = self.find("preset", preset).load()
        else:
            valid = ", ".join([*presets, *self.names("preset")])
            raise InputError(f"Unknown preset {preset!r}. Choose from: {valid}.")
        return Settings.of({**presets["fast"], **values, "preset": preset}, **overrides)

    def weights(self) -> dict[str, dict[str, float]]:
        """The fusion weights that plugins give, by kind of question and role."""
        weights: dict[str, dict[str, float]] = {}
        for entry in self.entries:
            if entry.kind == "weight":
                weights.setdefault(entry.factory.name, {}).update(entry.load())
        return weights

    def secrets(self, name: str) -> set[str]:
        """The secret options of the components with this name."""
        targets = (entry.load() for entry in self._components(name))
        return {option for target in targets for option in secret_options(target)}

    def public_name(self, spec: str) -> str:
        """`NAME[:ARGUMENT]`, less an argument that is secret."""
        name, _, argument = spec.partition(":")
        if argument and any(
            entry.factory.argument in self.secrets(name) for entry in self._components(name)
        ):
            return name
        return str(without_secrets(spec))

    def find(self, kind: Kind, name: str) -> Entry:
        """The entry with this short or full name."""
        entries = self._named(kind, name)
        if len(entries) == 1:
            return entries[0]
        if entries:
            raise InputError(_clash(entries))
        installed = {entry.package for entry in self.entries}
        for package, names in catalogue()["providers"].items():
            if name in names and package not in installed:
                raise UnavailableError(
                    f"The {kind} {name!r} comes with {package}, which is not installed or did "
                    f"not load. In a clone of zlavi: pip install ./zlavi-plugins/{package}"
                )
        valid = ", ".join(self.names(kind)) or "none is installed"
        raise InputError(f"Unknown {kind} {name!r}. Choose from: {valid}.")

    def build(
        self,
        kind: Kind,
        spec: str,
        base: type[Built],
        context: Context,
        options: Mapping[str, Any] | None = None,
    ) -> Built:
        """Make the component that `NAME[:ARGUMENT]` names, with its options from the settings."""
        name, _, argument = spec.partition(":")
        entry = self.find(kind, name)
        factory, target = entry.factory, entry.load()
        if not (isinstance(target, type) and issubclass(target, base)):
            raise InputError(f"{name!r} cannot be used here: it is no zlavi.{base.__name__}.")
        values = {
            **factory.defaults,
            **(options or {}),
            **context.settings.options.get(factory.name, {}),
        }
        if argument:
            if factory.argument is None:
                raise InputError(f"The {kind} {name!r} takes no argument, but got {argument!r}.")
            values[factory.argument] = argument
        _check_names(entry, values)
        try:
            component = msgspec.convert(values, target, strict=False, dec_hook=_from_text)
        except msgspec.ValidationError as error:
            message = str(error).replace("`$.", "`")
            raise InputError(f"Bad option for the {kind} {name!r}: {message}") from error
        return component.within(context, self.public_name(spec))

    def __getstate__(self) -> tuple[bool, list[Entry]]:
        """Another process finds the installed plugins itself, and is sent the others."""
        by_hand = [entry for entry in self.entries[self._installed :] if entry.kind != "command"]
        return bool(self._installed), by_hand

    def __setstate__(self, state: tuple[bool, list[Entry]]) -> None:
        """See `__getstate__`."""
        installed, by_hand = state
        vars(self).update(vars(Registry.installed() if installed else Registry()))
        self.entries += by_hand

    def _components(self, name: str) -> list[Entry]:
        kinds = (kind for kind in get_args(Kind) if kind not in DATA_KINDS)
        return [entry for kind in kinds for entry in self._named(kind, name)]

    def _named(self, kind: Kind, name: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if entry.kind == kind and name in (entry.factory.name, entry.full_name)
        ]


def _check_names(entry: Entry, values: Mapping[str, Any]) -> None:
    known = [option.name for option in dataclasses.fields(entry.load())]
    if unknown := sorted(values.keys() - known):
        raise InputError(
            f"The {entry.kind} {entry.factory.name!r} has no option {unknown[0]!r}. "
            f"It has: {', '.join(known) or 'none'}."
        )


def _from_text(option_type: type, value: object) -> object:
    """Let options have types such as `Path`, which are made from a string."""
    return option_type(value)


def _clash(rivals: list[Entry]) -> str:
    choices = " or ".join(entry.full_name for entry in rivals)
    return (
        f"Several plugins provide the {rivals[0].kind} {rivals[0].factory.name!r}: use {choices}."
    )
