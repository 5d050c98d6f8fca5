"""Which files of a diffusers checkpoint are needed.

A repository holds its weights in several formats and precisions, often at five times the size of
one copy. diffusers can choose among them, but it asks the hub in every run and announces nothing.
"""

import glob
import json
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import zlavi
from zlavi_torch import Checkpoint

INDEX = "model_index.json"
_SMALL_FILES = (".json", ".txt", ".model", ".jinja")
_FORMATS = ("safetensors", "bin")  # The safer one first.
_HALF = "fp16"


class Files(NamedTuple):
    """A folder to load from, and the variant of the weights in it."""

    folder: Path
    variant: str | None


class _Weights(NamedTuple):
    format: str
    variant: str | None


def parts_of(checkpoint: Checkpoint) -> list[str]:
    """The names of a pipeline's parts, such as "unet". Each has a folder."""
    try:
        index = json.loads((checkpoint.folder(INDEX) / INDEX).read_bytes())
        listed = {name: value for name, value in index.items() if isinstance(value, list)}
    except (ValueError, AttributeError) as error:
        raise zlavi.UnavailableError(f"The {INDEX} of {checkpoint.name} is damaged.") from error
    return [name for name, value in listed.items() if any(value) and not name.startswith("_")]


def fetch(
    checkpoint: Checkpoint, parts: Iterable[str], progress: zlavi.Progress, *, half: bool
) -> Files:
    """Get one copy of each part. The part "." is a model that has no folders.

    With `half`, weights in 16 bits are preferred, unless others are on disk already.
    """
    # In two steps, since a cache with only the small files must not pass for the whole model.
    offered = checkpoint.sizes(*(f"*.{ending}" for ending in _FORMATS))
    offered |= checkpoint.sizes(*(f"*{ending}" for ending in _SMALL_FILES))
    folder = checkpoint.path
    wanted: list[str] = []
    for part in parts:
        files = [file for file in offered if PurePosixPath(file).parent.as_posix() == part]
        wanted += _one_copy(files, folder, half=half)
    checkpoint.folder(*map(glob.escape, wanted), progress=progress)
    is_half = any(weights and weights.variant for weights in map(_weights_in, wanted))
    return Files(folder, _HALF if is_half else None)


def _one_copy(files: Collection[str], folder: Path, *, half: bool) -> list[str]:
    variants = (_HALF, None) if half else (None, _HALF)
    kinds = [_Weights(ending, variant) for ending in _FORMATS for variant in variants]
    copies = [[file for file in files if _weights_in(file) == kind] for kind in kinds]
    copies = [copy for copy in copies if copy]
    on_disk = [copy for copy in copies if all((folder / file).is_file() for file in copy)]
    small = [file for file in files if file.endswith(_SMALL_FILES) and not _weights_in(file)]
    return small + next(iter(on_disk if half and on_disk else copies), [])


def _weights_in(file: str) -> _Weights | None:
    """Read names such as `model.fp16-00001-of-00002.bin` and `model.bin.index.fp16.json`."""
    stem, *endings = PurePosixPath(file).name.split(".")
    formats = [ending for ending in endings if ending in _FORMATS]
    if not formats or not stem.startswith(("model", "pytorch_model", "diffusion_pytorch_model")):
        return None
    others = [ending for ending in endings if ending not in (*_FORMATS, "index", "json")]
    return _Weights(formats[0], others[0].partition("-")[0] if others else None)
