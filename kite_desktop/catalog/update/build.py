"""Turning a feed's rows into an edition's file. This runs in the worker."""

import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from itertools import islice
from operator import itemgetter
from pathlib import Path

from kite_desktop.catalog.instrument import TRADED_IN_UNITS
from kite_desktop.catalog.record import FIELDS, Record
from kite_desktop.catalog.search import names, substrings
from kite_desktop.catalog.store import FORMAT
from kite_desktop.catalog.update.feed import FeedError

MOST_ROWS = 2_000_000

_values = itemgetter(*FIELDS)

_SQL_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bool: "INTEGER"}
_COLUMNS = ", ".join(f"{field} {_SQL_TYPES[kind]}" for field, kind in FIELDS.items())

# A column's type converts what it can, such as the CSV's "65". What it can't becomes null.
_CLEANED = {
    field: field
    if kind is str
    else f"iif(typeof({field}) = '{_SQL_TYPES[kind].lower()}' AND abs({field}) < 1e15,"
    f" {field}, NULL)"
    for field, kind in FIELDS.items()
} | {
    "last_price": "iif(last_price > 0 AND last_price < 1e15, last_price, NULL)",
    "expiry_date": "iif(expiry_date > '1970', date(substr(expiry_date, 1, 10), '+0 days'), NULL)",
    "active": "iif(active IN (0, 1), active, coalesce(date(expiry_date) >= :today, 1))",
}

_SCHEMA = f"""
PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA user_version = {FORMAT};
PRAGMA temp_store = FILE; PRAGMA temp.journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TEMP TABLE arrivals ({_COLUMNS});
CREATE TABLE instruments (number INTEGER PRIMARY KEY, {_COLUMNS});
CREATE TABLE edition (loaded_at TEXT, size INTEGER);
"""
_SORT = f"""
INSERT INTO instruments SELECT NULL, {", ".join(_CLEANED.values())}
FROM arrivals WHERE typeof(instrument_token) = 'integer' ORDER BY id, instrument_token
"""
# If all of an exchange's lots are said to be of 1, the feed doesn't know their sizes.
_FORGET_FILLERS = f"""
UPDATE instruments SET multiplier = NULL WHERE multiplier = 1 AND exchange NOT IN {TRADED_IN_UNITS}
    AND exchange NOT IN (SELECT exchange FROM instruments WHERE multiplier > 1)
"""
_EXCHANGES = "SELECT DISTINCT lower(exchange) FROM instruments"
_INDEXES = """
CREATE INDEX by_symbol ON instruments (tradingsymbol COLLATE NOCASE);
CREATE INDEX by_name ON instruments (name COLLATE NOCASE, exchange);
CREATE INDEX by_isin ON instruments (isin COLLATE NOCASE) WHERE isin != '';
CREATE INDEX by_token ON instruments (instrument_token);
CREATE INDEX by_exchange_token ON instruments (exchange_token);

-- The active derivatives. A future's strike is 0.
CREATE TABLE contracts (
    name TEXT, exchange TEXT, expiry TEXT, strike REAL, type TEXT, number INTEGER,
    PRIMARY KEY (name, exchange, expiry, strike, type, number)
) WITHOUT ROWID;
INSERT INTO contracts
SELECT upper(name), exchange, expiry_date, iif(instrument_type = 'FUT', 0, strike),
    instrument_type, number
FROM instruments WHERE active AND name != '' AND expiry_date IS NOT NULL
    AND (instrument_type = 'FUT' OR instrument_type IN ('CE', 'PE') AND strike > 0)
ORDER BY 1, 2, 3, 4, 5;
CREATE INDEX by_strike ON contracts (name, exchange, strike, expiry);
"""


def build(file: Path, rows: Iterable[Record], loaded_at: datetime, fewest: int) -> None:
    """Write a new file. Raises FeedError if the feed fails or has under `fewest` usable rows."""
    with closing(sqlite3.connect(file, check_same_thread=False)) as database:
        database.executescript(_SCHEMA)
        size = _load(database, rows, loaded_at)
        if not size:
            raise FeedError("the reply held no instruments")
        if size < fewest:
            raise FeedError(f"the reply held only {size:,} instruments, far fewer than last time")
        database.execute(_FORGET_FILLERS)
        _index_ids(database, size)
        for field in ("name", "isin"):
            draft = substrings.Draft(database, field, size)
            draft.count()
            draft.save()
        names.build(database)
        database.execute("INSERT INTO edition VALUES (?, ?)", (loaded_at.isoformat(), size))
        database.commit()


def _load(database: sqlite3.Connection, rows: Iterable[Record], loaded_at: datetime) -> int:
    insert = f"INSERT INTO arrivals VALUES ({', '.join('?' * len(FIELDS))})"
    rows = iter(rows)
    try:
        database.executemany(insert, _identified(islice(rows, MOST_ROWS)))
    except (sqlite3.ProgrammingError, OverflowError, ValueError) as error:
        raise FeedError("the reply held a value that no instrument has") from error
    if next(rows, None) is not None:
        raise FeedError(f"the reply held more than {MOST_ROWS:,} instruments")
    database.execute("CREATE INDEX arrivals_in_order ON arrivals (id, instrument_token)")
    # Numbers follow on from this row's. Asking for row_number() would double the sort's time.
    database.execute("INSERT INTO instruments (number) VALUES (-1)")
    size = database.execute(_SORT, {"today": loaded_at.date().isoformat()}).rowcount
    database.execute("DELETE FROM instruments WHERE number = -1")
    return size


def _identified(rows: Iterable[Record]) -> Iterator[tuple[object, ...]]:
    """Each row's values, with the id and its parts agreeing. A row with neither is left out."""
    for row in rows:
        exchange, _, symbol = str(row.get("id")).partition(":")
        row["tradingsymbol"] = row.get("tradingsymbol") or symbol
        row["exchange"] = row.get("exchange") or (symbol and exchange)
        if row["exchange"] and row["tradingsymbol"]:
            row["id"] = f"{row['exchange']}:{row['tradingsymbol']}"
            try:
                yield _values(row)  # three times as fast, for a row that has every field
            except KeyError:
                yield tuple(map(row.get, FIELDS))


def _index_ids(database: sqlite3.Connection, size: int) -> None:
    """Count the grams of ids and symbols, while SQLite makes its own indexes on another core."""
    exchanges = [name for (name,) in database.execute(_EXCHANGES)]
    ids = substrings.Draft(database, "id", size)
    symbols = substrings.Draft(database, "tradingsymbol", size)
    with ThreadPoolExecutor() as pool:
        indexing = pool.submit(database.executescript, _INDEXES)
        ids.count()
        symbols.count_from(ids, exchanges)
    indexing.result()
    ids.save()
    symbols.save()
