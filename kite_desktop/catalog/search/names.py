"""Finding listings and underlyings by the words of their names, the most prominent first."""

import sqlite3
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import chain
from typing import Literal, NamedTuple

from kite_desktop.catalog.search import typos
from kite_desktop.catalog.search.aliases import CASH_EXCHANGE, TRADED_INDICES, traded_index, words
from kite_desktop.catalog.store import Store

Table = Literal["listings", "underlyings"]

_TABLE = """
CREATE VIRTUAL TABLE {0} USING fts5(
    whole, words, content='', prefix='1 2 3', detail=column, columnsize=0, tokenize=ascii
);
CREATE TABLE {0}_ranked (
    place INTEGER PRIMARY KEY, exchange TEXT, target, has_derivatives INTEGER, segment TEXT
);
"""
# The feed says nothing of size or turnover. Having derivatives is the best sign of both, and a
# suffix (a bond, a restricted series) or a leading digit the best sign of neither.
_LISTINGS = """
SELECT number, exchange, tradingsymbol, coalesce(name, ''), segment, contracts IS NOT NULL
FROM instruments LEFT JOIN temp.traded ON symbol = tradingsymbol
WHERE coalesce(instrument_type, '') NOT IN ('FUT', 'CE', 'PE')
ORDER BY NOT active, contracts DESC, tradingsymbol GLOB '[0-9]*' OR tradingsymbol GLOB '*-??',
    length(tradingsymbol), tradingsymbol, exchange != 'NSE', exchange
"""
_UNDERLYINGS = """
SELECT exchange, name FROM contracts GROUP BY name, exchange
ORDER BY sum(count(*)) OVER (PARTITION BY name) DESC, name,
    exchange NOT IN ('NFO', 'MCX', 'CDS'), exchange
"""


class Fit(Enum):
    """How words fit a name, as a full-text query. Words hold only letters and digits."""

    WHOLE = 'whole : "{joined}"'
    START = 'whole : "{joined}" *'
    WORDS = "words : ({starts})"


class Named(NamedTuple):
    exchange: str
    target: int | str  # a listing's row number, or an underlying's name
    has_derivatives: bool


_Entry = tuple[Named, str | None, list[str]]  # with its segment, and all that it is called


def build(database: sqlite3.Connection) -> None:
    database.executescript(
        _TABLE.format("listings")
        + _TABLE.format("underlyings")
        + """
        CREATE TEMP TABLE traded (symbol TEXT PRIMARY KEY, contracts INTEGER);
        INSERT INTO traded SELECT name, count(*) FROM contracts
            WHERE exchange IN ('NFO', 'BFO') GROUP BY name;
        """
    )
    database.executemany(
        "REPLACE INTO traded VALUES (?, 1e9 - ?)",  # ahead of any share, and in their own order
        [(index.symbol, place) for place, index in enumerate(TRADED_INDICES)],
    )
    known: dict[str, None] = {}  # in order of prominence
    for table, entries in (("underlyings", _underlyings), ("listings", _listings)):
        for place, (named, segment, names) in enumerate(entries(database)):
            worded = list(map(words, names))
            whole = dict.fromkeys(map("".join, worded))
            parts = dict.fromkeys(chain(*worded, whole))
            known.update(dict.fromkeys(filter(str.isalpha, parts)))
            database.execute(
                f"INSERT INTO {table}_ranked VALUES (?, ?, ?, ?, ?)", (place, *named, segment)
            )
            database.execute(
                f"INSERT INTO {table} (rowid, whole, words) VALUES (?, ?, ?)",
                (place, " ".join(whole), " ".join(parts)),
            )
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    typos.build(database, known)


def find(
    store: Store, table: Table, phrase: Sequence[str], fit: Fit, exchange: str | None, limit: int
) -> list[Named]:
    query = fit.value.format(
        joined="".join(phrase), starts=" AND ".join(f'"{word}" *' for word in phrase)
    )
    rows = store.rows(
        f"SELECT exchange, target, has_derivatives"
        f" FROM {table} CROSS JOIN {table}_ranked ON place = {table}.rowid"
        f" WHERE {table} MATCH ? AND coalesce(?, exchange) IN (exchange, segment)"
        f" ORDER BY {table}.rowid LIMIT ?",
        query,
        exchange,
        limit,
    )
    return [Named(*row) for row in rows]


def _listings(database: sqlite3.Connection) -> Iterator[_Entry]:
    for number, exchange, symbol, name, segment, has_derivatives in database.execute(_LISTINGS):
        index = traded_index(symbol) if segment == "INDICES" else None
        names = [symbol, name, *(index.names if index else ())]
        yield Named(exchange, number, has_derivatives), segment, names


def _underlyings(database: sqlite3.Connection) -> Iterator[_Entry]:
    for exchange, name in database.execute(_UNDERLYINGS):
        index = traded_index(name)
        spot_names = database.execute(
            "SELECT name FROM instruments WHERE tradingsymbol = ? COLLATE NOCASE AND exchange = ?"
            " AND name IS NOT NULL",
            (name, CASH_EXCHANGE.get(exchange)),
        )
        others = index.names if index else [spot_name for (spot_name,) in spot_names]
        yield Named(exchange, name, has_derivatives=True), None, [name, *others]
