"""Finding listings and underlyings by the words of their names, the most prominent first."""

import sqlite3
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import chain
from typing import Literal, NamedTuple

from kite_desktop.catalog.companies import companies
from kite_desktop.catalog.search import aliases, typos
from kite_desktop.catalog.search.aliases import CASH_EXCHANGE, TRADED_INDICES
from kite_desktop.catalog.securities import security_key
from kite_desktop.catalog.store import Store

Table = Literal["listings", "underlyings"]

_MOST_UNDERLYINGS = 8

_TABLE = """
CREATE VIRTUAL TABLE {0} USING fts5(
    whole, words, initials,
    content='', prefix='1 2 3', detail=column, columnsize=0, tokenize=ascii
);
CREATE TABLE {0}_ranked (
    place INTEGER PRIMARY KEY, exchange TEXT, target, security TEXT, is_prominent INTEGER,
    segment TEXT
);
"""
# The feed says nothing of size or turnover. Beyond the companies that we know, having derivatives
# is the best sign of both, and a suffix (a bond, a restricted series) or a leading digit the best
# sign of neither.
_LISTINGS = """
SELECT number, exchange, tradingsymbol, coalesce(name, ''), segment, weight IS NOT NULL
FROM instruments LEFT JOIN temp.prominent ON security = security_key(tradingsymbol)
WHERE coalesce(instrument_type, '') NOT IN ('FUT', 'CE', 'PE')
ORDER BY NOT active, weight DESC, segment IS NOT 'INDICES',
    tradingsymbol GLOB '[0-9]*' OR tradingsymbol GLOB '*-??' AND weight IS NULL,
    iif(weight, 0, length(tradingsymbol)), iif(weight, '', tradingsymbol), exchange != 'NSE',
    exchange
"""
_UNDERLYINGS = """
SELECT exchange, name FROM contracts LEFT JOIN temp.prominent ON security = security_key(name)
GROUP BY name, exchange
ORDER BY weight DESC, sum(count(*)) OVER (PARTITION BY name) DESC, name,
    exchange NOT IN ('NFO', 'MCX', 'CDS'), exchange
"""


class Fit(Enum):
    """How words fit a name, as a full-text query. Words hold only letters and digits."""

    WHOLE = 'whole : "{joined}"'
    FIRST_WORD = 'whole : "{joined}" * AND words : "{joined}"'
    START = 'whole : "{joined}" *'
    WORDS = "words : ({starts})"
    INITIALS = 'initials : "{joined}"'


class Named(NamedTuple):
    """A listing or an underlying that a name has found."""

    exchange: str
    target: int | str  # a listing's row number, or an underlying's name
    security: str  # the same on every exchange
    is_prominent: bool


_Entry = tuple[Named, str | None, list[str]]  # with its segment, and all that it is called


def build(database: sqlite3.Connection) -> None:
    database.create_function("security_key", 1, security_key, deterministic=True)
    database.executescript(_TABLE.format("listings") + _TABLE.format("underlyings"))
    _weigh_prominence(database)
    known: dict[str, None] = {}  # in order of prominence
    for table, entries in (("underlyings", _underlyings), ("listings", _listings)):
        for place, (named, segment, names) in enumerate(entries(database)):
            worded = [each for name in names for each in aliases.wordings(name)]
            whole = dict.fromkeys(map("".join, worded))
            parts = dict.fromkeys(chain(*worded, whole))
            initials = dict.fromkeys(chain(*map(aliases.initials, worded)))
            known.update(dict.fromkeys(filter(str.isalpha, parts)))
            database.execute(
                f"INSERT INTO {table}_ranked VALUES (?, ?, ?, ?, ?, ?)", (place, *named, segment)
            )
            database.execute(
                f"INSERT INTO {table} (rowid, whole, words, initials) VALUES (?, ?, ?, ?)",
                (place, " ".join(whole), " ".join(parts), " ".join(initials)),
            )
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    typos.build(database, known)


def find(
    store: Store,
    table: Table,
    phrase: Sequence[str],
    fit: Fit,
    exchange: str | None,
    limit: int = _MOST_UNDERLYINGS,
) -> list[Named]:
    query = fit.value.format(
        joined="".join(phrase), starts=" AND ".join(f'"{word}" *' for word in phrase)
    )
    rows = store.rows(
        f"SELECT exchange, target, security, is_prominent"
        f" FROM {table} CROSS JOIN {table}_ranked ON place = {table}.rowid"
        f" WHERE {table} MATCH ? AND coalesce(?, exchange) IN (exchange, segment)"
        f" ORDER BY {table}.rowid LIMIT ?",
        query,
        exchange,
        limit,
    )
    return [Named(*row) for row in rows]


def underlyings(store: Store, name: Sequence[str], exchange: str | None) -> list[Named]:
    """The underlyings that have this name, that begin with it, or that hold its words."""
    found = (
        named
        for fit in (Fit.WHOLE, Fit.START, Fit.WORDS)
        for named in find(store, "underlyings", name, fit, exchange)
    )
    return list(dict.fromkeys(found))[:_MOST_UNDERLYINGS]


def _weigh_prominence(database: sqlite3.Connection) -> None:
    """Traded indices, then the companies that we know, then others by their number of contracts."""
    database.executescript(
        """
        CREATE TEMP TABLE prominent (security TEXT PRIMARY KEY, weight INTEGER);
        REPLACE INTO prominent SELECT security_key(name), count(*) FROM contracts
            WHERE exchange IN ('NFO', 'BFO') GROUP BY name;
        """
    )
    indices = [name for index in TRADED_INDICES for name in (index.underlying, index.symbol)]
    database.executemany(
        "REPLACE INTO prominent VALUES (?, 1e9 - ?)",
        [(symbol, place) for place, symbol in enumerate([*indices, *companies()])],
    )


def _listings(database: sqlite3.Connection) -> Iterator[_Entry]:
    for number, exchange, symbol, name, segment, is_prominent in database.execute(_LISTINGS):
        others = aliases.of_index(symbol) if segment == "INDICES" else aliases.of_share(symbol)
        named = Named(exchange, number, security_key(symbol), is_prominent)
        yield named, segment, [symbol, name, *others]


def _underlyings(database: sqlite3.Connection) -> Iterator[_Entry]:
    for exchange, name in database.execute(_UNDERLYINGS):
        spots = database.execute(
            "SELECT name FROM instruments WHERE tradingsymbol = ? COLLATE NOCASE AND exchange = ?"
            " AND name IS NOT NULL",
            (name, CASH_EXCHANGE.get(exchange)),
        )
        others = [*chain(*spots), *aliases.of_underlying(exchange, name)]
        yield Named(exchange, name, name, is_prominent=True), None, [name, *others]
