"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from zlavi.data.errors import InputError, StorageError
from zlavi.storage.scratch import scratch_folder


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    if str(path) == "-":
        raise StorageError("This cannot go to standard output: give a file's name in place of -.")
    if path.exists() and not path.is_file():
        raise StorageError(f"Cannot write {path}: it is not a plain file.")
    target = path.resolve()
    try:
        with scratch_folder(target.parent) as folder:
            draft = folder / target.name
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise  # Some other output of the block, since this one is no pipe.
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error


def refuse_unwritable(path: Path) -> None:
    """Fail now if a file that is written only after the work could not be."""
    with suppress(_TrialOverError), atomic_path(path) as draft:
        draft.touch()
        raise _TrialOverError


class _TrialOverError(Exception):
    """Leaves `atomic_path` without replacing anything."""


def refuse_overlap(
    inputs: Iterable[object], outputs: Iterable[str | os.PathLike[str] | None]
) -> None:
    """Refuse an output that would replace another, or any input that is a path."""
    taken = [Path(one) for one in inputs if isinstance(one, os.PathLike)]
    for output in (Path(one) for one in outputs if one and str(one) != "-"):
        for other in taken:
            both_exist = output.exists() and other.exists()
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise InputError(f"Writing {output} would replace {other}: choose another name.")
        taken.append(output)
