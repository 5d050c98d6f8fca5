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
from zlavi.data.errors import InputError, UnavailableError
from zlavi.data.settings import catalogue
from zlavi.hookspecs import API_VERSION, Factory

Kind = Literal["task", "imaginer", "scorer", "fuser", "executor", "format", "command"]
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

    def names(self, kind: Kind) -> list[str]:
        """The short names of one kind."""
        return sorted({entry.factory.name for entry in self.entries if entry.kind == kind})

    def check_names(self, options: Mapping[str, object]) -> None:
        """Refuse options for a component that does not exist, which would silently do nothing."""
        known = {"vision", *(entry.factory.name for entry in self.entries)}
        if unknown := sorted(options.keys() - known):
            raise InputError(f"Options were given for {unknown[0]!r}, but no plugin has that name.")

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
        known = [option.name for option in dataclasses.fields(target)]
        if unknown := sorted(values.keys() - known):
            valid = ", ".join(known) or "none"
            raise InputError(f"The {kind} {name!r} has no option {unknown[0]!r}. It has: {valid}.")
        try:
            component = msgspec.convert(values, target, strict=False, dec_hook=_from_text)
        except msgspec.ValidationError as error:
            message = str(error).replace("`$.", "`")
            raise InputError(f"Bad option for the {kind} {name!r}: {message}") from error
        return component.within(context, spec)

    def _named(self, kind: Kind, name: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if entry.kind == kind and name in (entry.factory.name, entry.full_name)
        ]


def _from_text(option_type: type, value: object) -> object:
    """Let options have types such as `Path`, which are made from a string."""
    return option_type(value)


def _clash(rivals: list[Entry]) -> str:
    choices = " or ".join(entry.full_name for entry in rivals)
    return (
        f"Several plugins provide the {rivals[0].kind} {rivals[0].factory.name!r}: use {choices}."
    )
