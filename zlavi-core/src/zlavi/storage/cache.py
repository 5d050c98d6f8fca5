"""One SQLite file that keeps every costly result, so that a killed run resumes."""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from more_itertools import chunked
from msgspec import msgpack

from zlavi.data.arrays import Floats
from zlavi.data.errors import StorageError
from zlavi.storage.database import Database

FORMAT_VERSION = 1
_KEYS_PER_QUERY = 500
_SCHEMA = f"""
    -- Each random key dirties a page of its own: keep pages small, and copy them back seldom.
    PRAGMA page_size = 2048;
    PRAGMA cache_size = -6000;
    PRAGMA wal_autocheckpoint = 60000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS entries (
        key BLOB PRIMARY KEY, kind TEXT, stored INTEGER, checksum INTEGER, value BLOB
    );
    PRAGMA user_version = {FORMAT_VERSION};
"""

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Cache:
    """A store that processes and threads can share. Without a folder it ends with the object."""

    def __init__(self, folder: Path | None = None) -> None:
        """Nothing is opened or created before the first use."""
        self.path = folder.absolute() / "cache.sqlite" if folder else None
        self._database = Database(self.path, _prepare)

    def __reduce__(self) -> tuple[type["Cache"], tuple[Path | None]]:
        """A copy opens the same file. With no folder it starts empty, as in a forked child."""
        return type(self), (self.path.parent if self.path else None,)

    def shelf(self, kind: str, identity: object, value_type: type[Value]) -> "Shelf[Value]":
        """The values of one producer. `identity` is all that determines them, beside their key."""
        decode = msgpack.Decoder(value_type).decode
        return Shelf(self, kind, _digest([kind, identity]), msgpack.encode, decode)

    def arrays(self, kind: str, identity: object) -> "Shelf[Floats]":
        """A shelf of float32 vectors."""
        return Shelf(
            self,
            kind,
            _digest([kind, identity]),
            lambda vector: np.asarray(vector, "<f4").tobytes(),
            lambda data: np.frombuffer(data, "<f4"),
        )

    def fact(self, key: Hashable, value_type: type[Value], find: Callable[[], Value]) -> Value:
        """One value that is costly to find out, found once."""
        return self.shelf("facts", None, value_type).through([key], lambda _: [{key: find()}])[0]

    def usage(self) -> dict[str, tuple[int, int]]:
        """The number of entries, and their bytes, for each kind."""
        with self.transaction() as database:
            rows = database.execute(
                "SELECT kind, count(*), sum(length(value)) FROM entries GROUP BY kind"
            )
            return {kind: (count, size) for kind, count, size in rows}

    def prune(self, kind: str | None = None, older_than_days: float = 0) -> int:
        """Remove entries, give their space back, and return how many there were."""
        with self.transaction() as database:
            removed = database.execute(
                "DELETE FROM entries WHERE kind = coalesce(?, kind) AND stored <= ?",
                (kind, time.time() - older_than_days * 86_400),
            ).rowcount
            database.commit()
            database.execute("VACUUM")
        return removed

    def delete_files(self) -> None:
        """Remove the cache without opening it, which also works when it is damaged."""
        self._database.close()
        for file in self._database.files:
            file.unlink(missing_ok=True)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """The database, with its failures explained."""
        try:
            with self._database.transaction() as database:
                yield database
        except (sqlite3.Error, OSError) as error:
            damaged = type(error) is sqlite3.DatabaseError
            advice = "Run `zlavi cache clear`" if damaged else "Set ZLAVI_CACHE_DIR elsewhere"
            raise StorageError(
                f"Cannot use the cache at {self.path or 'the temporary folder'}: {error}. {advice}."
            ) from error


@dataclass(frozen=True)
class Shelf(Generic[Value]):
    """One producer's part of the cache. Keys are strings, numbers, tuples or structs."""

    cache: Cache
    kind: str
    prefix: bytes
    encode: Callable[[Value], bytes]
    decode: Callable[[bytes], Value]

    def get(self, keys: Iterable[Key]) -> dict[Key, Value]:
        """The stored values of these keys. One whose bytes were damaged counts as absent."""
        by_address = {self._address(key): key for key in keys}
        found = {}
        with self.cache.transaction() as database:
            for some in chunked(by_address, _KEYS_PER_QUERY):
                slots = ",".join("?" * len(some))
                query = f"SELECT key, checksum, value FROM entries WHERE key IN ({slots})"
                for address, checksum, value in database.execute(query, some):
                    if checksum == zlib.crc32(value):
                        found[by_address[address]] = self.decode(value)
        return found

    def put(self, values: Mapping[Key, Value]) -> None:
        """Store values for good: they survive a kill once this returns."""
        now = int(time.time())
        encoded = ((self._address(key), self.encode(value)) for key, value in values.items())
        with self.cache.transaction() as database:
            database.executemany(
                "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)",
                [(address, self.kind, now, zlib.crc32(data), data) for address, data in encoded],
            )

    def through(
        self,
        keys: Sequence[Key],
        compute: Callable[[list[Key]], Iterable[Mapping[Key, Value]]],
        reusable: Callable[[Value], bool] | None = None,
    ) -> list[Value]:
        """A value for each key, computing only the absent ones, each once.

        `compute` yields its results in batches, in any order. Each batch is stored as it comes.
        A stored value that is not `reusable` counts as absent.
        """
        distinct = dict.fromkeys(keys)
        found = self.get(distinct)
        if reusable:
            found = {key: value for key, value in found.items() if reusable(value)}
        if missing := [key for key in distinct if key not in found]:
            for batch in compute(missing):
                self.put(batch)
                found.update(batch)
        return [found[key] for key in keys]

    def _address(self, key: Hashable) -> bytes:
        return hashlib.blake2b(self.prefix + msgpack.encode(key), digest_size=16).digest()


def _prepare(database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        (path,) = database.execute("SELECT file FROM pragma_database_list").fetchone()
        raise StorageError(f"The cache at {path} has format {version}: upgrade zlavi to use it.")
    database.executescript(_SCHEMA)


def _digest(identity: object) -> bytes:
    encoded = msgpack.encode(identity, enc_hook=str, order="deterministic")
    return hashlib.blake2b(encoded, digest_size=16).digest()
