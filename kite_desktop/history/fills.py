"""Fills on disk, since Kite forgets them each night, and how late each day's were last read."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from kite_desktop.base.clock import IST
from kite_desktop.base.database import Database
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
    """,
    # Prices become decimal text. Fifteen digits give back the figure that a float was made from.
    """
    ALTER TABLE fills RENAME TO format_1;
    CREATE TABLE fills (
        profile TEXT NOT NULL, user_id TEXT NOT NULL, day TEXT NOT NULL, time TEXT,
        id TEXT NOT NULL, order_id TEXT NOT NULL, trade_id TEXT NOT NULL, side TEXT NOT NULL,
        product TEXT NOT NULL, quantity INTEGER NOT NULL, price TEXT, multiplier INTEGER, isin TEXT,
        PRIMARY KEY (profile, user_id, day, id, order_id, trade_id)
    ) WITHOUT ROWID;
    INSERT INTO fills SELECT profile, user_id, day, time, id, order_id, trade_id, side, product,
        quantity, iif(price IS NULL, NULL, printf('%.15g', price)), multiplier, NULL FROM format_1;
    DROP TABLE format_1
    """,
]

_ADD_FILL = """
    INSERT INTO fills VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET price = coalesce(price, excluded.price),
        multiplier = coalesce(multiplier, excluded.multiplier), isin = coalesce(isin, excluded.isin)
"""
_ADD_READING = """
    INSERT INTO readings VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET read_at = max(read_at, excluded.read_at)
"""
_OWNED = "WHERE profile = ? AND user_id = ?"


class Owner(NamedTuple):
    profile: str
    user_id: str


class RecordedFill(NamedTuple):
    day: str
    time: str | None
    id: str
    order_id: str
    trade_id: str
    side: str
    product: str
    quantity: int
    price: Decimal | None
    multiplier: int | None
    isin: str | None


class SideTotal(NamedTuple):
    """The fills on one side of one instrument. A figure is None if any fill lacks its part."""

    id: str
    side: str
    fills: int
    quantity: int
    price: Decimal | None
    value: Decimal | None


@dataclass(frozen=True)
class Extract:
    readings: dict[date, datetime]  # each day's latest, over the whole record
    totals: list[SideTotal]
    latest: list[RecordedFill]


@dataclass(frozen=True)
class Extent:
    readings: dict[date, datetime]
    last_fill_day: str | None
    revision: str  # changes whenever the fills do


class FillRecord:
    """Any method may raise StorageError."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "fills.sqlite3"
        self._database = Database(self.file, _MIGRATIONS)

    async def add(self, owner: Owner, fills: Sequence[RecordedFill], read_at: datetime) -> None:
        """Takes a whole trade book. After midnight, that can still be yesterday's."""
        days = {read_at.date().isoformat(), *(fill.day for fill in fills)}

        def write(connection: sqlite3.Connection) -> None:
            rows = [(*owner, *it[:8], it.price and str(it.price), *it[9:]) for it in fills]
            connection.executemany(_ADD_FILL, rows)
            connection.executemany(
                _ADD_READING, [(*owner, it, as_timestamp(read_at)) for it in days]
            )

        await self._database.run(write)

    async def extract(self, owner: Owner, first: date, last: date, most_fills: int) -> Extract:
        def read(connection: sqlite3.Connection) -> Extract:
            fills = read_fills(connection, owner, first, last)
            return Extract(_readings(connection, owner), _totals(fills), fills[::-1][:most_fills])

        return await self._database.run(read)

    async def extent(self, owner: Owner) -> Extent:
        def read(connection: sqlite3.Connection) -> Extent:
            last_day, *counts = connection.execute(
                "SELECT max(day), count(*), count(price), count(multiplier), count(isin) "
                f"FROM fills {_OWNED}",
                owner,
            ).fetchone()
            return Extent(_readings(connection, owner), last_day, str(counts))

        return await self._database.run(read)

    async def close(self) -> None:
        await self._database.close()


def read_fills(
    connection: sqlite3.Connection, owner: Owner, first: date = date.min, last: date = date.max
) -> list[RecordedFill]:
    """Oldest first."""
    rows = connection.execute(
        f"SELECT {', '.join(RecordedFill._fields)} FROM fills {_OWNED} "
        "AND day BETWEEN ? AND ? ORDER BY day, time, trade_id",
        (*owner, first.isoformat(), last.isoformat()),
    )
    return [RecordedFill._make((*it[:8], it[8] and Decimal(it[8]), *it[9:])) for it in rows]


def _readings(connection: sqlite3.Connection, owner: Owner) -> dict[date, datetime]:
    return {
        date.fromisoformat(day): datetime.fromisoformat(at).replace(tzinfo=IST)
        for day, at in connection.execute(f"SELECT day, read_at FROM readings {_OWNED}", owner)
    }


def _totals(fills: list[RecordedFill]) -> list[SideTotal]:
    sides: defaultdict[tuple[str, str], list[RecordedFill]] = defaultdict(list)
    for fill in fills:
        sides[fill.id, fill.side].append(fill)
    return [_total(*key, alike) for key, alike in sorted(sides.items())]


def _total(id: str, side: str, fills: list[RecordedFill]) -> SideTotal:
    quantity = sum(fill.quantity for fill in fills)
    price = value = None
    if quantity and all(fill.price for fill in fills):
        amounts = [(fill.price or 0) * Decimal(fill.quantity) for fill in fills]
        price = sum(amounts, Decimal(0)) / quantity
        if all(fill.multiplier for fill in fills):
            pairs = zip(amounts, fills, strict=True)
            value = sum((amount * (fill.multiplier or 0) for amount, fill in pairs), Decimal(0))
    return SideTotal(id, side, len(fills), quantity, price, value)
