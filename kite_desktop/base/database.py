"""A versioned SQLite file, used from a thread of its own so that the disk never stalls the GUI."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from kite_desktop.base.errors import UserError

T = TypeVar("T")
Migration = str | Callable[[sqlite3.Connection], None]  # an SQL script, or a function


class StorageError(UserError):
    """The file is damaged, too new, or on a full disk. It has been left as it was."""


class Database:
    """One SQLite file, opened and migrated on first use."""

    def __init__(self, file: Path, migrations: Sequence[Migration]) -> None:
        """`migrations[n]` takes format `n` to `n + 1`. Never edit one that was released."""
        self.file = file
        self._migrations = migrations
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=file.stem)
        self._connection: sqlite3.Connection | None = None

    async def run(self, work: Callable[[sqlite3.Connection], T], *, durable: bool = False) -> T:
        """Run `work` as one transaction, after all earlier ones, even if the caller is cancelled.

        Every commit survives a crash of the app; a `durable` one also survives a power cut.
        """
        job = self._thread.submit(self._transact, work, durable)
        try:
            return await asyncio.shield(asyncio.wrap_future(job))
        except (sqlite3.Error, OSError) as error:
            raise StorageError(f"{self.file} can't be used: {error}.") from error

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown()

    def _transact(self, work: Callable[[sqlite3.Connection], T], durable: bool) -> T:
        connection = self._connection = self._connection or self._connect()
        try:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with connection:
                return work(connection)
        except sqlite3.Error:
            self._disconnect()  # so that a mended or moved file is picked up without a restart
            raise

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.file)
        try:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(self._migrations):
                raise sqlite3.DatabaseError("a newer Kite Desktop wrote it")
            # Without `fullfsync`, macOS leaves a commit in the drive's cache.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA fullfsync = ON")
            for number, migration in enumerate(self._migrations[version:], version + 1):
                _migrate(connection, migration, number)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _migrate(connection: sqlite3.Connection, migration: Migration, number: int) -> None:
    """All of it or none: the new format's number is written in the same transaction."""
    with connection:
        if isinstance(migration, str):
            connection.executescript(f"BEGIN; {migration}")
        else:
            connection.execute("BEGIN")
            migration(connection)
        connection.execute(f"PRAGMA user_version = {number}")
