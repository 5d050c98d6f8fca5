"""Saved runs: gzipped JSON Lines that hold enough to fuse and inspect again without a model."""

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import compress
from pathlib import Path

import msgspec
from msgspec import Struct, json
from msgspec.structs import replace

from zlavi.data.answers import Answer
from zlavi.data.errors import StorageError
from zlavi.data.pictures import Picture
from zlavi.data.results import Result
from zlavi.storage.atomic import atomic_path
from zlavi.storage.migrations import upgraded

FORMAT_VERSION = 2


class _Header(Struct, tag="zlavi-run"):
    format: int


class _Thumbnail(Struct, tag="picture"):
    id: str
    picture: Picture


class RunWriter:
    """Writes a run line by line. The result comes last, and marks the run as whole."""

    def __init__(self, file: BufferedIOBase) -> None:
        """Start with the header."""
        self._file = file
        self._pictures: set[str] = set()
        self._write(_Header(FORMAT_VERSION))

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["RunWriter"]:
        """Write to `path` atomically."""
        with atomic_path(path) as draft, gzip.open(draft, "wb", compresslevel=3) as file:
            yield RunWriter(file)

    def add(self, answers: Iterable[Answer], thumbnails: Mapping[str, Picture]) -> None:
        """Add some answers, after those of their pictures that the run does not hold yet."""
        for id_, picture in thumbnails.items():
            if id_ not in self._pictures:
                self._pictures.add(id_)
                self._write(_Thumbnail(id_, picture))
        for answer in answers:
            self._write(answer)

    def finish(self, result: Result) -> None:
        """Add the last line."""
        self._write(replace(result, answers=[], pictures={}))

    def _write(self, record: Struct) -> None:
        self._file.write(json.encode(record, enc_hook=str) + b"\n")


def load_run(path: str | os.PathLike[str]) -> Result:
    """Read a saved run, with its answers and pictures."""
    decoder = json.Decoder(Answer | _Thumbnail | Result)
    try:
        with gzip.open(path) as file:
            version = json.decode(file.readline(1000), type=_Header).format
            if version > FORMAT_VERSION:
                raise StorageError(f"{path} has run format {version}: upgrade zlavi to read it.")
            records = [decoder.decode(line) for line in file]
    except (OSError, EOFError, zlib.error, msgspec.MsgspecError) as error:
        reason = getattr(error, "strerror", None) or error
        raise StorageError(f"Cannot read {path} as a saved run: {reason}.") from error
    if not records or not isinstance(result := records[-1], Result):
        raise StorageError(f"The saved run {path} is incomplete.")
    answers = [record for record in records if isinstance(record, Answer)]
    pictures = {one.id: one.picture for one in records if isinstance(one, _Thumbnail)}
    run = replace(result, answers=answers, pictures=pictures)
    if gap := _gap(run):
        raise StorageError(f"The saved run {path} is incomplete: {gap}.")
    return upgraded(run, version)


def save_run(result: Result, path: str | os.PathLike[str]) -> None:
    """Write a result as a saved run."""
    if gap := _gap(result):
        raise StorageError(f"Cannot save an incomplete result as {path}: {gap}.")
    with RunWriter.open(Path(path)) as writer:
        writer.add(result.answers, result.pictures)
        writer.finish(result)


def _gap(run: Result) -> str:
    """What the run lacks, if anything."""
    if len(run.answers) != run.items:
        return f"it has {len(run.answers):,} answers for {run.items:,} rows"
    for answer in run.answers:
        for found in answer.imagined:
            kept = compress(found.pictures, found.weight)
            if any(id_ not in run.pictures for id_ in kept):
                return f"it lacks a picture of row {answer.id}"
    return ""
