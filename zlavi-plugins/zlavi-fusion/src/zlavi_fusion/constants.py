"""The fitted constants, which `nox -s fit` writes to constants.json."""

from functools import cache
from importlib.resources import files

from msgspec import Struct, json

import zlavi


class Recipe(Struct):
    """The constants for one kind of question, by role."""

    weights: dict[str, float]
    margins: dict[str, float]


class Constants(Struct):
    """All fitted constants."""

    kinds: dict[str, Recipe]
    spreads: dict[str, float]
    """The spread of the default models, by `spread_key`, which saves measuring it."""


def spread_key(card: zlavi.Card) -> str:
    """What a scorer's spread depends on."""
    return f"{card.role} {card.scale} {card.model}"


@cache
def shipped_constants() -> Constants:
    """The constants in the package."""
    return json.decode(
        files("zlavi_fusion").joinpath("constants.json").read_bytes(), type=Constants
    )
