"""Which format a file's name asks for."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from zlavi.components.base import Context
from zlavi.components.format import Format, StreamingFormat
from zlavi.components.registry import Registry
from zlavi.data.errors import InputError
from zlavi.data.settings import catalogue
from zlavi.data.tables import STANDARD_STREAM


class Formats:
    """The formats on offer for one input and its output."""

    def __init__(self, registry: Registry | None = None, context: Context | None = None) -> None:
        """By default the installed plugins, which are loaded only if a file is met."""
        self._given = registry
        self.context = replace(context or Context(), counts=Counter())

    def for_reading(self, path: Path) -> Format:
        """By the last ending that names a format, so that `a.csv.gz` is CSV."""
        known = self._registry.names("format")
        endings = (ending for ending in reversed(_endings(path)) if ending in known)
        return self._build(next(endings, catalogue()["default_format"]))

    def for_writing(self, path: Path) -> Format:
        """By the name's ending."""
        if path == STANDARD_STREAM:
            return self._build(catalogue()["standard_output_format"])
        ending = path.suffix.lower().removeprefix(".")
        known = self._registry.names("format")
        # With no format installed, the registry's own error names the plugin to install.
        if (ending in known or not known) and _writes(found := self._build(ending)):
            return found
        endings = ", ".join(f".{name}" for name in known if _writes(self._build(name)))
        raise InputError(f"Cannot write a file named {path}. End its name in one of: {endings}.")

    @cached_property
    def _registry(self) -> Registry:
        return self._given or Registry.installed()

    def _build(self, name: str) -> Format:
        return self._registry.build("format", name, Format, self.context)


def _endings(path: Path) -> list[str]:
    return [suffix.lower().removeprefix(".") for suffix in path.suffixes]


def _writes(one: Format) -> bool:
    return isinstance(one, StreamingFormat) or type(one).write is not Format.write
