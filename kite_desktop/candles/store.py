"""The file of one Kite's daily candles. It is only a cache: without it, Kite is asked again."""

import contextlib
import logging
import sqlite3
import zlib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

import orjson

from kite_desktop.base.database import Database, StorageError
from kite_desktop.candles.series import Series

T = TypeVar("T")

MOST_BYTES = 64 * 2**20  # four years of about 3,000 instruments

_FORMATS = (
    """
    CREATE TABLE series (
        token INTEGER PRIMARY KEY, first TEXT, last TEXT, checked_on TEXT, candles BLOB
    );
    CREATE INDEX series_by_age ON series (checked_on);
    CREATE TABLE screenings (profile TEXT PRIMARY KEY, asked_on TEXT, days INTEGER, filled_on TEXT);
    """,
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

log = logging.getLogger(__name__)


class Screening(NamedTuple):
    """When a profile last asked about all of its holdings, and how many days of each it needed."""

    asked_on: date
    days: int
    filled_on: date  # when their candles were last sent for


class CandleStore:
    """Nothing here fails: what can't be read is absent, and what can't be written is dropped."""

    def __init__(self, file: Path, most_bytes: int = MOST_BYTES) -> None:
        self._database = Database(file, _FORMATS)
        self._most_bytes = most_bytes

    async def series(self, token: int) -> Series | None:
        def read(database: sqlite3.Connection) -> Series | None:
            query = "SELECT first, last, checked_on, candles FROM series WHERE token = ?"
            if row := database.execute(query, (token,)).fetchone():
                first, last, checked_on = map(date.fromisoformat, row[:3])
                with contextlib.suppress(zlib.error):
                    return Series(first, last, checked_on, orjson.loads(zlib.decompress(row[3])))
            return None

        return await self._run(read)

    async def keep(self, token: int, series: Series) -> None:
        """To make room, those that have gone unused for longest are dropped."""

        def write(database: sqlite3.Connection) -> None:
            days = map(str, (series.first, series.last, series.checked_on))
            row = (token, *days, zlib.compress(orjson.dumps(series.candles), level=1))
            database.execute("REPLACE INTO series VALUES (?, ?, ?, ?, ?)", row)
            oldest = "SELECT token FROM series ORDER BY checked_on LIMIT 1"
            while _bytes_used(database) > self._most_bytes:
                if not database.execute(f"DELETE FROM series WHERE token = ({oldest})").rowcount:
                    break

        await self._run(write)

    async def screening(self, profile: str) -> Screening | None:
        def read(database: sqlite3.Connection) -> Screening | None:
            query = "SELECT asked_on, days, filled_on FROM screenings WHERE profile = ?"
            row = database.execute(query, (profile,)).fetchone()
            return row and Screening(date.fromisoformat(row[0]), row[1], date.fromisoformat(row[2]))

        return await self._run(read) if self._database.file.exists() else None

    async def note_screening(self, profile: str, screening: Screening) -> None:
        row = (profile, str(screening.asked_on), screening.days, str(screening.filled_on))
        await self._run(lambda it: it.execute("REPLACE INTO screenings VALUES (?, ?, ?, ?)", row))

    async def close(self) -> None:
        await self._database.close()

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            return await self._database.run(work)
        except StorageError as error:
            log.warning("%s", error)
            if getattr(error.__cause__, "sqlite_errorcode", None) in _DAMAGED:
                with contextlib.suppress(OSError):
                    self._database.file.unlink()
            return None


def _bytes_used(database: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(database.execute(query).fetchone()[0])
