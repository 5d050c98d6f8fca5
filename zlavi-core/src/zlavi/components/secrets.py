"""Keeping keys, tokens and passwords out of everything that is recorded."""

import dataclasses
import re
from collections.abc import Container, Mapping
from typing import Any

_SECRET_NAME = re.compile(
    r"(?i)(key|token|secret|password|passwd|passphrase|credentials?|authorization)$"
)
_URL_PASSWORD = re.compile(r"(?<=://)[^/@\s]*@")


def secret(default: Any = None) -> Any:
    """The default of an option whose value must never be recorded."""
    return dataclasses.field(default=default, repr=False, metadata={"secret": True})


def secret_options(component: Any) -> set[str]:
    """The options of a component or its class that are declared secret, or named as one."""
    return {
        option.name
        for option in dataclasses.fields(component)
        if option.metadata.get("secret") or _SECRET_NAME.search(option.name)
    }


def without_secrets(value: Any, declared: Container[str] = ()) -> Any:
    """Options, or one's value, less the secret ones at any depth and the passwords in URLs."""
    if isinstance(value, Mapping):
        return {
            name: without_secrets(inner)
            for name, inner in value.items()
            if name not in declared and not _SECRET_NAME.search(str(name))
        }
    if isinstance(value, list | tuple):
        return [without_secrets(inner) for inner in value]
    return _URL_PASSWORD.sub("", value) if isinstance(value, str) else value
