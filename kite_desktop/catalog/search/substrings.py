"""Substring search with an exact total, at about the same cost however many rows match.

A field's values are kept in blocks of consecutive rows. For each run of up to three characters (a
gram) the index lists the blocks that hold it, and in how many of their rows. That answers a short
query outright, and leaves a longer one few blocks to count in. SQLite's own trigram index can't
answer one or two letters, and visits every match to count it.
"""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

from kite_desktop.catalog.search import grams
from kite_desktop.catalog.store import Store

SEARCHABLE = ("id", "name", "isin", "tradingsymbol")

_BLOCK = 128  # rows; a count of them fits in a byte
_RAREST = 4  # further grams seldom rule out another block

_TABLES = """
CREATE TABLE {field}_blocks (block INTEGER PRIMARY KEY, repeats INTEGER, lines BLOB);
CREATE TABLE {field}_grams (gram TEXT PRIMARY KEY, blocks BLOB, counts BLOB);
"""
_LINES = """
SELECT group_concat(replace(coalesce({field}, ''), char(10), ' '), char(10))
FROM (SELECT {field} FROM instruments WHERE number >= ? ORDER BY number LIMIT ?)
"""


class Draft:
    """One field's index in the making. Counting leaves the database free for other work."""

    def __init__(self, database: sqlite3.Connection, field: str, size: int) -> None:
        self._database = database
        self._field = field
        lines = _LINES.format(field=field)
        self._texts: list[str] = [
            database.execute(lines, (first, _BLOCK)).fetchone()[0].lower()
            for first in range(0, size, _BLOCK)
        ]
        self._repeats: list[bool] = []
        self._blocks: defaultdict[str, array[int]] = defaultdict(lambda: array("H"))
        self._counts: defaultdict[str, bytearray] = defaultdict(bytearray)

    def count(self) -> None:
        for block, text in enumerate(self._texts):
            lines = text.split("\n")
            tally = grams.count(lines)
            self._repeats.append(grams.recur(lines, tally))
            for gram, rows in tally.items():
                self._blocks[gram].append(block)
                self._counts[gram].append(rows)

    def count_from(self, ids: "Draft", exchanges: Sequence[str]) -> None:
        """Count symbols' grams, which are their ids' but for those that an exchange can supply."""
        self._repeats = ids._repeats
        for gram, blocks in ids._blocks.items():
            if ":" not in gram and not any(gram in exchange for exchange in exchanges):
                self._blocks[gram], self._counts[gram] = blocks, ids._counts[gram]
                continue
            for block in blocks:
                if gram in (text := self._texts[block]):
                    self._blocks[gram].append(block)
                    self._counts[gram].append(_rows_with(gram, text))

    def save(self) -> None:
        self._database.executescript(_TABLES.format(field=self._field))
        self._database.executemany(
            f"INSERT INTO {self._field}_blocks VALUES (?, ?, ?)",
            ((at, self._repeats[at], text.encode()) for at, text in enumerate(self._texts)),
        )
        self._database.executemany(
            f"INSERT INTO {self._field}_grams VALUES (?, ?, ?)",
            ((gram, self._blocks[gram], self._counts[gram]) for gram in sorted(self._blocks)),
        )


def search(store: Store, field: str, query: str, start: int, limit: int) -> tuple[list[int], int]:
    """The numbers of a page of the rows whose `field` contains `query`, and how many do."""
    text = query.lower()
    if "\n" in text:
        return [], 0
    needle = text.encode(errors="surrogatepass")
    blocks, counts = (
        _listed(store, field, text)
        if len(text) <= grams.LONGEST
        else _counted(store, field, text, needle)
    )
    numbers: list[int] = []
    for block, matches in zip(blocks, counts, strict=True):
        if start >= matches:
            start -= matches
            continue
        (lines,) = store.column(f"SELECT lines FROM {field}_blocks WHERE block = ?", block)
        rows = enumerate(lines.decode().split("\n"), block * _BLOCK)
        numbers += [number for number, line in rows if text in line][start:]
        start = 0
        if len(numbers) >= limit:
            break
    return numbers[:limit], sum(counts)


def _listed(store: Store, field: str, gram: str) -> tuple[Iterable[int], bytes]:
    rows = store.rows(f"SELECT blocks, counts FROM {field}_grams WHERE gram = ?", gram)
    blocks, counts = rows[0] if rows else (b"", b"")
    return array("H", blocks), counts


def _counted(store: Store, field: str, text: str, needle: bytes) -> tuple[Iterable[int], bytes]:
    lists = []
    for gram in {text[at : at + grams.LONGEST] for at in range(len(text) - grams.LONGEST + 1)}:
        if not (found := store.column(f"SELECT blocks FROM {field}_grams WHERE gram = ?", gram)):
            return (), b""
        lists.append(array("H", found[0]))
    rarest, *others = sorted(lists, key=len)[:_RAREST]
    candidates = sorted(set(rarest).intersection(*others))
    counts = bytearray()
    # In batches, so that a query that matches everywhere doesn't hold every line at once.
    for at in range(0, len(candidates), 64):
        for repeats, lines in store.rows(
            f"SELECT repeats, lines FROM json_each(?) JOIN {field}_blocks ON block = value",
            str(candidates[at : at + 64]),
        ):
            matches = lines.count(needle)
            if repeats and matches > 1:  # some may be in the same row
                matches = _rows_with(text, lines.decode())
            counts.append(matches)
    return candidates, bytes(counts)


def _rows_with(text: str, lines: str) -> int:
    return len([line for line in lines.split("\n") if text in line])
