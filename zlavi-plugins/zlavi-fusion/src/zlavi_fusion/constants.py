"""The fitted constants, which `nox -s fit` writes to constants.json."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct, json

import zlavi

Terms = dict[str, float]
"""Coefficients by name. An absent one is zero."""


class Recipe(Struct, omit_defaults=True):
    """The constants for one kind of question."""

    weights: Terms
    """By role."""
    margins: Terms = {}
    """By role: how far behind the best, in log-probability, an option is worth asking about."""
    sharpness: Terms = {}
    """The logarithm of a factor on all of a row's logits."""
    vision: Terms = {}
    """The logarithm of a factor on the vision roles' weights."""
    scale: Terms = {}
    """For ordered options: how wide the middle is."""
    fit: Terms = {}
    """The log-odds that any option is right. Without them, one always is."""
    rest: Terms = {}
    """The log-odds of a catch-all label."""


class Constants(Struct):
    """All fitted constants."""

    kinds: dict[str, Recipe]
    alone: Terms
    """The log-odds of an option that is judged on its own."""
    spreads: dict[str, float]
    """The spread of the default models, by `spread_key`, which saves measuring it."""


def spread_key(card: zlavi.Card) -> str:
    """What a scorer's spread depends on."""
    return f"{card.role} {card.scale} {card.model}"


@cache
def shipped_constants() -> Constants:
    """The constants in the package."""
    file = files("zlavi_fusion") / "constants.json"
    return json.decode(file.read_bytes(), type=Constants)


def read_constants(path: Path) -> Constants:
    """Constants in the same form as the shipped ones."""
    try:
        return json.decode(path.read_bytes(), type=Constants)
    except (OSError, msgspec.MsgspecError) as error:
        raise zlavi.InputError(f"Cannot read the fuser's constants in {path}: {error}") from error
