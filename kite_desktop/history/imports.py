"""One profile's imported statements and corrections, on disk.

The tray reads and edits it through `ImportStore`. The worker, which alone handles the statements'
bulk, uses the functions below that.
"""

import hashlib
import sqlite3
from dataclasses import astuple, dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from kite_desktop.base.database import Database
from kite_desktop.base.errors import UserError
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
    client_id: str | None  # the profile's Kite user or, with none, the one whose files it has
    imports: list[Import]
    set_aside: list[Import]  # another client's, from before the profile had keys
    corrections: dict[int, Correction]


class ImportStore:
    """Any method may raise StorageError."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._database = Database(file, _MIGRATIONS)

    async def contents(self, user_id: str | None) -> Contents:
        return await self._database.run(lambda connection: read_contents(connection, user_id))

    async def is_untouched(self) -> bool:
        """Whether nothing was ever added, even to be undone."""
        return not await self._database.run(
            lambda connection: connection.execute("SELECT 1 FROM sqlite_sequence").fetchall()
        )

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


def read_contents(connection: sqlite3.Connection, user_id: str | None) -> Contents:
    rows = connection.execute("SELECT number, imported_at, heading FROM imports ORDER BY number")
    imports = [Import(n, datetime.fromisoformat(at), Heading.decode(it)) for n, at, it in rows]
    client_id = user_id or next(filter(None, (it.heading.client_id for it in imports)), None)
    others = [it for it in imports if it.heading.client_id not in (None, client_id)]
    corrections = {
        number: Correction(
            kind, symbol, date.fromisoformat(day), *(it and Decimal(it) for it in amounts)
        )
        for number, kind, symbol, day, *amounts in connection.execute("SELECT * FROM corrections")
    }
    return Contents(client_id, [it for it in imports if it not in others], others, corrections)


def add_statement(
    connection: sqlite3.Connection, statement: Statement, user_id: str | None, now: datetime
) -> tuple[int, bool]:
    """Its number, and whether it is new. Raises UserError if it is another client's."""
    owner, heading = read_contents(connection, user_id).client_id, statement.heading
    if owner and heading.client_id not in (None, owner):
        raise UserError(
            f"It belongs to client {heading.client_id}, and this profile is {owner}'s. "
            "Import it into a profile of its own."
        )
    heading, body = replace(heading, client_id=heading.client_id or owner), statement.encode_body()
    scope = f"{heading.kind} {heading.client_id} {heading.days} {heading.topics}"
    digest = f"{scope} {hashlib.sha256(body).hexdigest()}"
    with connection:
        numbered = connection.execute("SELECT number FROM imports WHERE digest = ?", (digest,))
        if same := numbered.fetchone():
            return same[0], False
        row = (now.isoformat(timespec="seconds"), digest, heading.encode(), body)
        added = connection.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?, ?)", row)
    return added.lastrowid or 0, True


def read_statement(connection: sqlite3.Connection, stored: Import) -> Statement:
    query = "SELECT body FROM imports WHERE number = ?"
    (body,) = connection.execute(query, (stored.number,)).fetchone()
    return Statement.decode(stored.heading, body)
