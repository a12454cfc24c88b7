"""The journal's stored formats: `MIGRATIONS[n]` takes format `n` to `n + 1`."""

import json
import re
import sqlite3
from typing import Any

from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.base.database import Migration
from kite_desktop.trading.journal.entry import Entry

# The bulky documents are apart from what lists and searches scan.
_FORMAT_1 = """
    CREATE TABLE entries (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, created_at REAL NOT NULL,
        profile TEXT NOT NULL, client TEXT NOT NULL, headline TEXT NOT NULL,
        decision TEXT NOT NULL, status TEXT NOT NULL, summary TEXT NOT NULL,
        fingerprint TEXT NOT NULL, sent_at REAL, is_open INTEGER NOT NULL
    );
    CREATE INDEX open_entries ON entries (number) WHERE is_open;
    CREATE INDEX sent_entries ON entries (fingerprint, sent_at) WHERE sent_at IS NOT NULL;
    CREATE TABLE documents (number INTEGER PRIMARY KEY, entry TEXT NOT NULL)
"""

_LABEL = re.compile(r"(Kite API error|Trade approval failed) \[(\w+)\]: ")


def _to_format_2(database: sqlite3.Connection) -> None:
    """Errors become data. The fingerprint goes: repeats are found from the stored writes."""
    database.execute("DROP INDEX sent_entries")
    database.execute("ALTER TABLE entries DROP COLUMN fingerprint")
    database.execute("CREATE INDEX sent_entries ON entries (sent_at) WHERE sent_at IS NOT NULL")
    database.execute("CREATE INDEX entries_by_time ON entries (created_at)")
    database.execute("CREATE TABLE damaged_documents (number INTEGER PRIMARY KEY, entry)")
    for number, document in database.execute("SELECT * FROM documents").fetchall():
        try:
            entry = Entry.model_validate(_upgraded(json.loads(document)))
        except (ValueError, LookupError, TypeError):
            continue  # a damaged entry stays as it is, and spoils only itself
        database.execute("REPLACE INTO documents VALUES (?, ?)", (number, entry.model_dump_json()))
        database.execute("UPDATE entries SET summary = ? WHERE number = ?", (entry.summary, number))


def _upgraded(entry: dict[str, Any]) -> dict[str, Any]:
    entry["failure"] = _as_problem(entry["failure"])
    entry["shape"] = "basket" if entry["is_basket"] else "single"
    entry["is_announced"] = entry["is_finished"]
    for leg, attempt in enumerate(entry["attempts"], 1):
        attempt["leg"], attempt["is_announced"] = leg, entry["is_finished"]
        attempt["problem"] = _as_problem(attempt["reason"])
        if attempt["operation"] == "modify_order":  # it held one item for each line of history
            attempt["history_length"] = len(attempt["known"])
        else:
            attempt["existing_ids"] = attempt["known"]
    return entry


def _as_problem(sentence: str | None) -> dict[str, str] | None:
    """Format 1 held an error as the finished text that the assistant was given."""
    if not sentence:
        return None
    problem = {}
    if label := _LABEL.match(sentence):
        problem, sentence = {"source": label[1], "code": label[2]}, sentence[label.end() :]
    for_person, advice_starts = sentence, len(sentence)
    for each in vars(advice).values():
        if isinstance(each, Advice):
            pattern = re.escape(each.for_assistant).replace(r"\{\}", r"(\S+?)")
            if found := re.search(pattern, sentence):
                advice_starts = min(advice_starts, found.start())
                for_person = for_person.replace(found[0], each.for_person.format(*found.groups()))
    return problem | {
        "reason": sentence[:advice_starts].strip(),
        "advice_for_assistant": sentence[advice_starts:],
        "advice_for_person": " ".join(for_person[advice_starts:].split()),
    }


MIGRATIONS: list[Migration] = [_FORMAT_1, _to_format_2]
