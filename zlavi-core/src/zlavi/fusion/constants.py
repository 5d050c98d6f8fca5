"""The fitted constants, which `nox -s fit` writes to constants.json."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import get_args

from msgspec import Struct, json

from zlavi.data.scores import Card, Role

WEIGHTED_ROLES: tuple[Role, ...] = tuple(role for role in get_args(Role) if role != "adaptation")


class Recipe(Struct):
    """The constants for one kind of question and one set of roles."""

    weights: dict[Role, float]
    reach: dict[Role, float]
    """How far in log-probability each role after the first can be expected to move an option."""


class Constants(Struct):
    """All fitted constants."""

    recipes: dict[str, Recipe]
    """By `recipe_key`."""
    spreads: dict[str, float]
    """The spread of the default models, by `spread_key`, which saves measuring it."""
    multi_label_ratio: float
    """A further label is given if it has this share of the best one's probability."""

    def recipe(self, kind: str, roles: Collection[Role]) -> Recipe:
        """A plugin's own kind of question gets the recipe that was fitted on all kinds together."""
        return self.recipes.get(recipe_key(kind, roles)) or self.recipes[recipe_key("any", roles)]


def recipe_key(kind: str, roles: Collection[Role]) -> str:
    """The name under which a recipe is stored."""
    return " ".join([kind, *(role for role in WEIGHTED_ROLES if role in roles)])


def spread_key(card: Card) -> str:
    """What a scorer's spread depends on."""
    return f"{card.role} {card.scale} {card.model}"


@cache
def shipped_constants() -> Constants:
    """The constants in the package."""
    file = files("zlavi.fusion") / "constants.json"
    return json.decode(file.read_bytes(), type=Constants)
