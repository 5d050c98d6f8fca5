"""The configuration of a solver, and the presets that give its defaults."""

import os
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct

from zlavi.data.errors import InputError

Precision = Literal["auto", "fp32", "bf16", "fp16"]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Everything that configures a solver. Components are named as `NAME[:ARGUMENT]`."""

    preset: str = ""
    scorers: tuple[str, ...] = ()
    vision: str = ""
    imaginers: tuple[str, ...] = ()
    fuser: str = "calibrated"
    learner: str = "prototypes"
    """What learns, with `adapt` or from examples."""
    executor: str | None = None
    options: dict[str, dict[str, Any]] = {}
    """Options by component name, or under "vision" for whichever vision scorer is in use."""
    wording: Literal["tuned", "paper"] = "tuned"
    candidates: Annotated[int, Meta(ge=1, le=1000)] | None = None
    """Pictures to ask of each imaginer for each text. By default each imaginer chooses."""
    picture: Literal["text", "labels"] = "text"
    """Which side of a topic is imagined."""
    other: tuple[str, ...] = ()
    """Labels that take what fits no other, beside the usual names for that."""
    on_demand: bool = True
    adapt: bool = False
    multi_label: bool = False
    abstain_below: Annotated[float, Meta(ge=0, le=1)] = 0
    target_accuracy: Annotated[float, Meta(gt=0, lt=1)] | None = None
    """Abstain so that this share of the answers is right, going by the examples."""
    revisions: dict[str, str] = {}
    """The revision to use of each model. A saved classifier pins them."""
    precision: Precision = "auto"
    device: str = "auto"
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    cache: bool = True
    cache_dir: str | None = None
    data_dir: str | None = None

    @classmethod
    def of(cls, preset: Mapping[str, Any], **overrides: Any) -> "Settings":
        """A preset's settings, with every override that is not None."""
        given = {name: value for name, value in overrides.items() if value is not None}
        values = {**preset, **given}
        for name in ("scorers", "imaginers", "other"):
            if isinstance(values.get(name), str):
                values[name] = [values[name]]
        defaults, chosen = preset.get("options", {}), given.get("options", {})
        values["options"] = {
            name: {**defaults.get(name, {}), **chosen.get(name, {})} for name in defaults | chosen
        }
        try:
            return msgspec.convert(msgspec.to_builtins(values, enc_hook=os.fspath), cls)
        except (msgspec.ValidationError, TypeError) as error:
            raise InputError(f"Bad setting: {error}".replace("`$.", "`")) from error

    @property
    def cache_folder(self) -> Path:
        """Where the cache and downloaded data sets live."""
        chosen = self.cache_dir or os.environ.get("ZLAVI_CACHE_DIR")
        return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("zlavi")

    @property
    def data_folder(self) -> Path | None:
        """The user's own copy of the data sets, if they named one."""
        chosen = self.data_dir or os.environ.get("ZLAVI_DATA_DIR")
        return Path(chosen).expanduser() if chosen else None


@cache
def catalogue() -> dict[str, Any]:
    """The only place where the core names plugins: presets, and who provides which name."""
    return tomllib.loads(files("zlavi.data").joinpath("presets.toml").read_text("utf-8"))
