"""A classifier's file: a zip archive of one JSON header and some arrays, with no pickle."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

import zlavi

FORMAT_VERSION = 1
MOST_BYTES = 4 * 2**30
"""Once unpacked."""
LOCAL_SETTINGS = ("cache", "cache_dir", "data_dir", "device", "executor")
"""A file neither keeps them nor can set them."""
_HEADER = "classifier.json"
_FAULTS = (
    EOFError, KeyError, MemoryError, OSError, RuntimeError, ValueError, zipfile.BadZipFile,
    zlib.error, msgspec.MsgspecError,
)  # fmt: skip

Arrays = Mapping[str, NDArray[Any]]


class Distillation(Struct, frozen=True, kw_only=True):
    """How a compact classifier came about."""

    model: str
    revision: str
    """Of the model that gave the vocabulary and its vectors."""
    texts: int
    agreement: float
    """The percentage of held-out texts that got the teacher's answer."""

    def __str__(self) -> str:
        """In words, for the user."""
        return (
            f"Taught on {self.texts:,} texts, it agrees with its teacher on {self.agreement:.1f}% "
            "of held-out ones."
        )


class _Version(Struct):
    format: int


class Header(Struct, frozen=True, kw_only=True):
    """All of a classifier but its arrays."""

    format: int = FORMAT_VERSION
    labels: dict[str, str]
    task: str | None
    settings: zlavi.Settings
    """For a compact classifier, its teacher's."""
    learned: bool = False
    """Whether a learner revises the fuser's probabilities."""
    validation: zlavi.Validation | None = None
    compact: Distillation | None = None
    versions: dict[str, str] = {}
    arrays: tuple[str, ...] = ()
    """Their names, since no checksum covers the archive's own list of members."""

    @classmethod
    def of(cls, lesson: zlavi.Lesson, solver: zlavi.Solver) -> Self:
        """What is to be saved of a lesson."""
        return cls(
            labels=dict(lesson.labels),
            task=lesson.task,
            settings=portable(lesson.settings),
            learned=lesson.learner is not None,
            validation=lesson.validation,
            versions=solver.registry.versions,
        )


def portable(settings: zlavi.Settings) -> zlavi.Settings:
    """With the defaults for all that belongs to one machine."""
    defaults = zlavi.Settings()
    return replace(settings, **{name: getattr(defaults, name) for name in LOCAL_SETTINGS})


def write(path: Path, header: Header, arrays: Arrays) -> None:
    """The same classifier always gives the same bytes."""
    header = replace(header, arrays=tuple(arrays))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as file:
            file.write(msgspec.json.format(msgspec.json.encode(header, enc_hook=os.fspath)))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)


def read(path: Path) -> tuple[Header, Arrays]:
    """The archive's checksums show any damage."""
    with reading(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MOST_BYTES // 2**30} GiB")
        text = archive.read(_HEADER)
        version = msgspec.json.decode(text, type=_Version).format
        if version > FORMAT_VERSION:
            raise zlavi.StorageError(
                f"{path} has classifier format {version}: upgrade zlavi to read it."
            )
        header = msgspec.json.decode(text, type=Header)
        return header, {name: _array(archive.read(f"{name}.npy")) for name in header.arrays}


def _array(data: bytes) -> NDArray[Any]:
    return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any fault of the file into one message."""
    try:
        yield
    except zlavi.ZlaviError:
        raise
    except _FAULTS as error:
        reason = getattr(error, "strerror", None) or str(error).strip('".')
        raise zlavi.StorageError(
            f"Cannot read {path} as a classifier from `zlavi learn`: {reason}."
        ) from error
