"""Folders for unfinished files. If their process is killed, a later one removes them.

A folder's owner holds a lock beside it. The system frees the lock however the owner ends.
"""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = ".zlavi-scratch-"
_RANDOM_BYTES = 6
_PATTERN = _PREFIX + "[0-9a-f]" * 2 * _RANDOM_BYTES
_NOTE = "also-in"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A new folder in `parent`, by default the temporary folder, that ends with the block."""
    with ExitStack() as stack:
        if parent:
            # The next run may write elsewhere, so tell it where to look.
            with suppress(OSError):
                (stack.enter_context(scratch_folder()) / _NOTE).write_bytes(os.fsencode(parent))
        yield stack.enter_context(_locked_folder(parent or Path(tempfile.gettempdir())))


@contextmanager
def _locked_folder(parent: Path) -> Iterator[Path]:
    from filelock import FileLock

    if not parent.is_dir():  # The lock would create it.
        raise FileNotFoundError(f"there is no folder {parent}")
    _remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(_RANDOM_BYTES)}"
    lock = FileLock(_lock_file(folder), thread_local=False)
    try:
        # On a drive with no locks, nobody else gets this one either.
        with suppress(OSError, NotImplementedError):
            lock.acquire()
        # On Windows, a file would stay private after leaving a private folder.
        folder.mkdir(mode=0o777 if sys.platform == "win32" else 0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            _lock_file(folder).unlink()


def _remove_abandoned(parent: Path) -> None:
    from filelock import FileLock

    for folder in parent.glob(_PATTERN):
        # Whatever is in use, or is another user's, is left alone.
        with suppress(OSError, NotImplementedError):
            if not _is_ours(folder):
                continue
            with FileLock(_lock_file(folder), timeout=0):
                _remove_abandoned(folder)  # Folders inside it may hold notes too.
                if (folder / _NOTE).is_file():
                    _remove_abandoned(Path(os.fsdecode((folder / _NOTE).read_bytes())))
                shutil.rmtree(folder, ignore_errors=True)
            _lock_file(folder).unlink()


def _is_ours(folder: Path) -> bool:
    return sys.platform == "win32" or folder.lstat().st_uid == os.getuid()


def _lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
