"""Every proposal and what became of it, on disk. An attempt is written here before it is sent."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kite_desktop.base.clock import IST
from kite_desktop.base.database import Database, StorageError
from kite_desktop.base.signals import Signal
from kite_desktop.broker.writes import Write
from kite_desktop.trading.journal.entry import Attempt, Entry
from kite_desktop.trading.journal.formats import MIGRATIONS
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.review.review import Review

_SAVE = """
    INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET decision = excluded.decision, status = excluded.status,
        headline = excluded.headline, summary = excluded.summary,
        sent_at = excluded.sent_at, is_open = excluded.is_open
"""
_SAVE_DOCUMENT = "REPLACE INTO documents SELECT number, ? FROM entries WHERE id = ?"


@dataclass(frozen=True)
class EntrySummary:
    """An entry as a list shows it."""

    number: int
    id: str
    created_at: datetime
    profile: str
    client: str
    headline: str
    decision: str
    status: str
    summary: str


@dataclass(frozen=True)
class Filter:
    text: str = ""  # in the headline, the client's name or the outcome
    profile: str | None = None
    statuses: tuple[str, ...] = ()
    between: tuple[datetime, datetime] | None = None


class Journal:
    """Any method may raise StorageError."""

    def __init__(self, folder: Path) -> None:
        # Entries that can still change or that failed to save. Each exists once in memory.
        self.open_entries: dict[str, Entry] = {}
        self.changed: Signal[[Entry]] = Signal()
        self._database = Database(folder / "journal.sqlite3", MIGRATIONS)

    async def save(self, entry: Entry, *, durable: bool = False) -> None:
        self.open_entries[entry.id] = entry
        started = [it.started_at for it in entry.attempts if it.started_at and it.state != "unsent"]
        row = (
            entry.id,
            entry.created_at.timestamp(),
            entry.profile,
            entry.client,
            entry.shown.headline,
            entry.decision,
            entry.status,
            entry.summary,
            max(started).timestamp() if started else None,
            was_open := entry.is_open,
        )
        document = entry.model_dump_json()

        def write(connection: sqlite3.Connection) -> None:
            connection.execute(_SAVE, row)
            connection.execute(_SAVE_DOCUMENT, (document, entry.id))

        try:
            await self._database.run(write, durable=durable)
        except StorageError:
            if entry.is_finished and not entry.was_sent:
                self.open_entries.pop(entry.id, None)
            raise
        if not (was_open or entry.is_open):
            self.open_entries.pop(entry.id, None)
        self.changed.emit(entry)

    async def get(self, entry_id: str) -> Entry | None:
        if entry := self.open_entries.get(entry_id):
            return entry
        return next(iter(await self._entries("id = ?", entry_id)), None)

    def unsettled(self, profile: str | None = None) -> list[Entry]:
        """Entries that may or may not have gone through, until the person dismisses them."""
        entries = self.open_entries.values()
        return [it for it in entries if it.is_unsettled and profile in (None, it.profile)]

    async def left_open(self) -> list[Entry]:
        return await self._entries("is_open")

    async def sent_since(self, moment: datetime, profile: str) -> list[Entry]:
        """Newest first."""
        condition = "sent_at >= ? AND profile = ? ORDER BY sent_at DESC"
        return await self._entries(condition, moment.timestamp(), profile)

    async def gone_wrong_since(self, moment: datetime, profile: str) -> list[Entry]:
        """Approvals that were refused, held back or part done. Newest first."""
        condition = (
            "created_at >= ? AND profile = ? AND decision = 'approved' "
            "AND status IN ('unsent', 'refused', 'rejected', 'partial') ORDER BY number DESC"
        )
        return await self._entries(condition, moment.timestamp(), profile)

    async def lines(
        self, matching: Filter, limit: int, before: int | None = None
    ) -> list[EntrySummary]:
        """Newest first. For the next page, pass the last line's `number` as `before`."""
        conditions, values = ["number < ?"], list[object]([before or 2**62])
        for word in matching.text.lower().split():
            conditions.append("instr(lower(headline || ' ' || client || ' ' || summary), ?)")
            values.append(word)
        if matching.profile:
            conditions.append("profile = ?")
            values.append(matching.profile)
        if matching.between:
            conditions.append("created_at >= ? AND created_at < ?")
            values += (moment.timestamp() for moment in matching.between)
        if matching.statuses:
            conditions.append(f"status IN ({', '.join('?' * len(matching.statuses))})")
            values += matching.statuses
        query = (
            "SELECT number, id, created_at, profile, client, headline, decision, status, summary "
            f"FROM entries WHERE {' AND '.join(conditions)} ORDER BY number DESC LIMIT ?"
        )
        rows = await self._database.run(lambda db: db.execute(query, [*values, limit]).fetchall())
        return [
            EntrySummary(n, id_, datetime.fromtimestamp(at, IST), *rest)
            for n, id_, at, *rest in rows
        ]

    async def close(self) -> None:
        await self._database.close()

    async def _entries(self, condition: str, *values: object) -> list[Entry]:
        query = (
            "SELECT number, entry, id, profile, client, created_at, headline, is_open "
            f"FROM entries LEFT JOIN documents USING (number) WHERE {condition}"
        )

        def read(connection: sqlite3.Connection) -> list[Entry]:
            rows = connection.execute(query, values).fetchall()
            return [_parsed(connection, *row) for row in rows]

        return [self.open_entries.get(it.id, it) for it in await self._database.run(read)]


def _parsed(connection: sqlite3.Connection, number: int, document: str | None, *row: Any) -> Entry:
    """A damaged entry is set aside, and one whose outcome is unknown takes its place."""
    try:
        return Entry.model_validate_json(document or "")
    except ValidationError:
        connection.execute("REPLACE INTO damaged_documents VALUES (?, ?)", (number, document))
    entry_id, profile, client, created_at, headline, is_open = row
    attempt = Attempt(
        operation="",
        headline=headline,
        write=Write("POST", ""),
        state="unknown",
        problem=Problem(reason="Its entry in the journal is damaged."),
        dismissed=not is_open,
    )
    return Entry(
        id=entry_id,
        profile=profile,
        user_id="",
        client=client,
        created_at=datetime.fromtimestamp(created_at, IST),
        shown=Review(headline, "What was shown can't be read.", "change", ()),
        attempts=[attempt],
        decision="approved",
        is_finished=True,
        is_announced=not is_open,
    )
