"""Writing what was matched to a file that reports can query. It is a cache: it can be deleted."""

import contextlib
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from kite_desktop.history.matching import Matched
from kite_desktop.history.replay import Gain, Security
from kite_desktop.history.tax import add_months, long_term_from

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE about (revision, unvalued, holdings_heading, holdings_body);
    CREATE TABLE names (alias, security);
    CREATE TABLE securities (
        name, segment, isin, is_equity, quantity REAL, cost REAL, oversold REAL,
        has_unexplained_split, doubtful_until
    );
    CREATE TABLE gains (
        day, entry_day, security, segment, class, quantity REAL, buy_value REAL, sell_value REAL,
        profit REAL, turnover REAL, exempt REAL, deductible REAL, source, is_doubtful, flag
    );
    CREATE TABLE charges (day, segment, amount REAL, is_for_trading, exact_from, exact_to);
    CREATE TABLE dividends (day, security, amount REAL);
    CREATE TABLE cash_flows (security, day, amount REAL);
    CREATE TABLE lots (security, day, quantity REAL, price REAL, charges REAL, value_in_2018 REAL);
    CREATE TABLE lots_then (moment, security, quantity REAL, cost REAL)
"""


def write_results(file: Path, matched: Matched, revision: str) -> None:
    """SQLite turns the amounts into floats, since reports only add them up and round to paise."""
    draft = file.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(draft)) as database, database:
        database.executescript(_SCHEMA)
        for table, rows in _tables(matched, revision).items():
            if columns := list(map(_bindable, zip(*rows, strict=True))):
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
                database.executemany(insert, zip(*columns, strict=True))
    draft.replace(file)


def _bindable(column: Sequence[Any]) -> Iterable[object]:
    """By the column, since sqlite3's adapters take three times as long."""
    if isinstance(column[0], date):
        return map(cache(date.isoformat), column)
    return map(str, column) if isinstance(column[0], Decimal) else column


def _tables(matched: Matched, revision: str) -> dict[str, Iterable[Sequence[object]]]:
    stated, securities = matched.holdings, matched.securities.values()
    holdings = (stated.heading.encode(), stated.encode_body()) if stated else (None, None)
    held = {it.name: it for it in securities if it.segment in ("shares", "funds")}
    return {
        "about": [(revision, " ".join(sorted(matched.unvalued)), *holdings)],
        "names": ((alias, name) for alias, name in matched.names.items() if name in held),
        "securities": (_security_row(it) for it in securities if it.name in held or it.lots.queue),
        "gains": (_gain_row(gain, matched) for gain in matched.gains),
        "charges": matched.charges,
        "dividends": ((it.day, it.symbol, it.amount) for it in matched.dividends),
        "cash_flows": ((name, *flow) for name in held for flow in held[name].cash_flows.items()),
        "lots": (
            (name, it.day, it.quantity, it.price, it.charges, _or_null(it.value_in_2018))
            for name in held
            for it in held[name].lots.queue
        ),
        "lots_then": (
            (moment, name, *position)
            for moment, positions in enumerate(matched.lots_then)
            for name, position in positions.items()
        ),
    }


def _or_null(amount: Decimal | None) -> str | None:
    return None if amount is None else str(amount)


def _security_row(it: Security) -> tuple[object, ...]:
    doubts = it.oversold, it.has_unexplained_split, it.doubtful_until
    return it.name, it.segment, it.isin, it.is_equity, it.lots.quantity, it.lots.cost, *doubts


def _gain_row(gain: Gain, matched: Matched) -> tuple[object, ...]:
    doubtful_until = matched.securities[gain.security].doubtful_until
    is_doubtful = gain.source == "lots" and gain.day <= doubtful_until
    flag = _flag(gain, matched) if gain.gain_class in ("short_term", "long_term") else None
    return *gain[:-1], int(is_doubtful), flag


def _flag(gain: Gain, matched: Matched) -> str | None:
    """Why its tax may differ from our estimate."""
    if gain.lacks_2018_value:
        return "needs_2018_value"
    for bonus in matched.bonus_days.get(gain.security, ()) if gain.profit < 0 else ():
        if add_months(bonus, -3) <= gain.entry_day < bonus <= gain.day <= add_months(bonus, 9):
            return "possible_bonus_stripping"
    if 0 <= (long_term_from(gain.entry_day) - gain.day).days <= 2:
        return "within_a_day_of_long_term"
    return None
