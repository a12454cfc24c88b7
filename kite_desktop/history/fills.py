"""Fills on disk, since Kite forgets them each night, and how late each day's were last read."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from kite_desktop.base.clock import IST
from kite_desktop.base.database import Database
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.timestamps import as_timestamp

_MIGRATIONS = [
    # An exchange's trade ids repeat from day to day, and on both sides of a trade.
    """
    CREATE TABLE fills (
        profile TEXT NOT NULL, user_id TEXT NOT NULL, day TEXT NOT NULL, time TEXT,
        id TEXT NOT NULL, order_id TEXT NOT NULL, trade_id TEXT NOT NULL, side TEXT NOT NULL,
        product TEXT NOT NULL, quantity INTEGER NOT NULL, price REAL, multiplier INTEGER,
        PRIMARY KEY (profile, user_id, day, id, order_id, trade_id)
    ) WITHOUT ROWID;
    CREATE TABLE readings (
        profile TEXT NOT NULL, user_id TEXT NOT NULL, day TEXT NOT NULL, read_at TEXT NOT NULL,
        PRIMARY KEY (profile, user_id, day)
    ) WITHOUT ROWID
    """
]

_ADD_FILL = """
    INSERT INTO fills VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET multiplier = coalesce(multiplier, excluded.multiplier)
"""
_ADD_READING = """
    INSERT INTO readings VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET read_at = max(read_at, excluded.read_at)
"""
_IN_RANGE = "WHERE profile = ? AND user_id = ? AND day BETWEEN ? AND ?"
_SUMS = f"""
    SELECT id, side, count(*) AS fills, sum(quantity) AS quantity,
        CASE count(price) WHEN count(*) THEN sum(quantity * price) / sum(quantity) END AS price,
        CASE count(price * multiplier) WHEN count(*) THEN sum(quantity * price * multiplier) END
            AS value
    FROM fills {_IN_RANGE} GROUP BY id, side
"""
_LATEST = f"""
    SELECT day, time, id, side, product, quantity, price, order_id
    FROM fills {_IN_RANGE} ORDER BY day DESC, time DESC, trade_id DESC LIMIT ?
"""


class Owner(NamedTuple):
    profile: str
    user_id: str


class Fill(NamedTuple):
    day: str
    time: str | None
    id: str
    order_id: str
    trade_id: str
    side: str
    product: str
    quantity: int
    price: float | None
    multiplier: int | None


@dataclass(frozen=True)
class Extract:
    readings: dict[date, datetime]  # each day's latest
    sums: list[Row]  # for each instrument and side
    latest: list[Row]
    first_day: str | None  # of the whole record


class FillRecord:
    """Any method may raise StorageError."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / "fills.sqlite3", _MIGRATIONS)

    async def add(self, owner: Owner, fills: Sequence[Fill], read_at: datetime) -> None:
        """Takes a whole trade book. After midnight, that can still be yesterday's."""
        days = {read_at.date().isoformat(), *(fill.day for fill in fills)}

        def write(connection: sqlite3.Connection) -> None:
            connection.executemany(_ADD_FILL, [(*owner, *fill) for fill in fills])
            connection.executemany(
                _ADD_READING, [(*owner, it, as_timestamp(read_at)) for it in days]
            )

        await self._database.run(write)

    async def extract(self, owner: Owner, first: date, last: date, most_fills: int) -> Extract:
        scope = (*owner, first.isoformat(), last.isoformat())

        def read(connection: sqlite3.Connection) -> Extract:
            cursor = connection.cursor()
            cursor.row_factory = sqlite3.Row
            readings = {
                date.fromisoformat(day): datetime.fromisoformat(at).replace(tzinfo=IST)
                for day, at in cursor.execute(
                    f"SELECT day, read_at FROM readings {_IN_RANGE}", scope
                )
            }
            (first_day,) = cursor.execute(
                "SELECT min(day) FROM readings WHERE profile = ? AND user_id = ?", owner
            ).fetchone()
            sums = list(map(dict, cursor.execute(_SUMS, scope)))
            latest = list(map(dict, cursor.execute(_LATEST, (*scope, most_fills))))
            return Extract(readings, sums, latest, first_day)

        return await self._database.run(read)

    async def close(self) -> None:
        await self._database.close()
