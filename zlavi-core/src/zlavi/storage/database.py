"""A private SQLite file that threads, processes and forked children can share."""

import functools
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK = threading.RLock()
_CONNECTED: "weakref.WeakSet[Database]" = weakref.WeakSet()


class Database:
    """Connects on first use, and again after a fork."""

    def __init__(self, path: Path | None, prepare: Callable[[sqlite3.Connection], None]) -> None:
        """With no path the file is temporary. `prepare` runs on each new connection."""
        self.path = path
        self._prepare = prepare
        self._connection: sqlite3.Connection | None = None

    @property
    def files(self) -> list[Path]:
        """The database, and the two files that SQLite keeps beside it."""
        endings = ("", "-wal", "-shm") if self.path else ()
        return [Path(f"{self.path}{ending}") for ending in endings]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """The connection, for one thread at a time."""
        _watch_forks()
        with _LOCK:
            self._connection = self._connection or self._open()
            with self._connection as connection:
                yield connection

    def close(self) -> None:
        """Disconnect until the next transaction."""
        with _LOCK:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self.path is None:
            return self._connect("")  # SQLite's private, self-deleting file.
        from filelock import FileLock

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Switching to WAL ignores the busy timeout, so two first runs must take turns.
        with FileLock(f"{self.path}.lock"):
            # SQLite gives its other files the permissions of this one.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            for file in self.files:
                with suppress(OSError):  # It may be absent, or on a drive with no permissions.
                    file.chmod(0o600)
            return self._connect(self.path)

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=120, check_same_thread=False)
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        weakref.finalize(self, connection.close)
        _CONNECTED.add(self)
        return connection


@functools.cache
def _watch_forks() -> None:
    # The last hook registered runs first. Ours waits for threads that filelock's would stop.
    import filelock  # noqa: F401

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=_before_fork, after_in_parent=_LOCK.release, after_in_child=_in_child
        )


def _before_fork() -> None:
    """A child would believe that it holds its parent's file locks, even on a new connection."""
    _LOCK.acquire()
    for database in _CONNECTED:
        if database.path:
            database.close()


def _in_child() -> None:
    """Temporary files stay with the parent."""
    for database in _CONNECTED:
        database.close()
    _LOCK.release()
