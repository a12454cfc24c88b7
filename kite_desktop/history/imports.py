"""One profile's imported statements and corrections, on disk."""

import hashlib
import sqlite3
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from kite_desktop.base.database import Database
from kite_desktop.history.corrections import Correction
from kite_desktop.history.statement import Heading, Statement

# A file's name is not kept, since it can hold the person's.
_MIGRATIONS = [
    """
    CREATE TABLE imports (
        number INTEGER PRIMARY KEY AUTOINCREMENT, imported_at TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE, heading TEXT NOT NULL, body BLOB NOT NULL
    );
    CREATE TABLE corrections (
        number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, symbol TEXT NOT NULL,
        day TEXT NOT NULL, quantity TEXT NOT NULL, per TEXT, price TEXT, value_in_2018 TEXT
    )
    """
]


@dataclass(frozen=True)
class Import:
    number: int
    imported_at: datetime
    heading: Heading


@dataclass(frozen=True)
class Contents:
    imports: list[Import]
    corrections: dict[int, Correction]
    set_aside: Sequence[Import] = ()  # another client's, which are not used


class ImportStore:
    """Any method may raise StorageError."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._database = Database(file, _MIGRATIONS)

    async def contents(self) -> Contents:
        def read(connection: sqlite3.Connection) -> Contents:
            rows = connection.execute("SELECT number, imported_at, heading FROM imports ORDER BY 1")
            imports = [
                Import(number, datetime.fromisoformat(at), Heading.decode(heading))
                for number, at, heading in rows
            ]
            return Contents(imports, read_corrections(connection))

        return await self._database.run(read)

    async def add(self, heading: Heading, body: bytes, now: datetime) -> tuple[int, bool]:
        """Its number, and whether it is new."""

        def write(connection: sqlite3.Connection) -> tuple[int, bool]:
            scope = (heading.kind, heading.client_id, heading.first_day, heading.last_day)
            digest = hashlib.sha256(f"{scope}{heading.topics}".encode() + body).hexdigest()
            numbered = "SELECT number FROM imports WHERE digest = ?"
            if same := connection.execute(numbered, (digest,)).fetchone():
                return same[0], False
            row = (now.isoformat(timespec="seconds"), digest, heading.encode(), body)
            added = connection.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?, ?)", row)
            return added.lastrowid or 0, True

        return await self._database.run(write, durable=True)

    async def remove(self, number: int) -> None:
        await self._change("DELETE FROM imports WHERE number = ?", number)

    async def add_correction(self, correction: Correction) -> None:
        values = (None if it is None else str(it) for it in astuple(correction))
        await self._change("INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)

    async def remove_correction(self, number: int) -> None:
        await self._change("DELETE FROM corrections WHERE number = ?", number)

    async def close(self) -> None:
        await self._database.close()

    async def _change(self, statement: str, *values: object) -> None:
        await self._database.run(lambda db: db.execute(statement, values).close(), durable=True)


def read_statement(connection: sqlite3.Connection, number: int) -> Statement:
    query = "SELECT heading, body FROM imports WHERE number = ?"
    heading, body = connection.execute(query, (number,)).fetchone()
    return Statement.decode(Heading.decode(heading), body)


def read_corrections(connection: sqlite3.Connection) -> dict[int, Correction]:
    return {
        number: Correction(
            kind, symbol, date.fromisoformat(day), *(it and Decimal(it) for it in amounts)
        )
        for number, kind, symbol, day, *amounts in connection.execute(
            "SELECT * FROM corrections ORDER BY number"
        )
    }
