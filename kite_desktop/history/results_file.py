"""Writing what was matched to a file that reports can query. It is a cache: it can be deleted."""

import contextlib
import sqlite3
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from kite_desktop.history.matching import Matched
from kite_desktop.history.replay import Gain
from kite_desktop.history.tax import add_months, long_term_from

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE about (revision, unvalued, holdings_heading, holdings_body);
    CREATE TABLE names (alias, security);
    CREATE TABLE securities (
        name, segment, isin, is_equity, quantity, cost, oversold, has_unexplained_split,
        doubtful_until
    );
    CREATE TABLE gains (
        day, entry_day, security, segment, class, quantity, buy_value, sell_value, profit,
        taxable, deductible, source, is_doubtful, flag
    );
    CREATE TABLE charges (day, segment, amount, is_for_trading, exact_from, exact_to);
    CREATE TABLE dividends (day, security, amount);
    CREATE TABLE cash_flows (security, day, amount);
    CREATE TABLE lots (security, day, quantity, price, charges, value_in_2018);
    CREATE TABLE lots_then (moment, security, quantity, cost)
"""

_iso = cache(date.isoformat)


def write_results(file: Path, matched: Matched, revision: str) -> None:
    """Amounts become floats here, since reports only add them up and round to paise."""
    draft = file.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(draft)) as database, database:
        database.executescript(_SCHEMA)
        for table, rows in _tables(matched, revision):
            if rows:
                places = ", ".join("?" * len(rows[0]))
                database.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
    draft.replace(file)


def _tables(matched: Matched, revision: str) -> Iterator[tuple[str, list[tuple[object, ...]]]]:
    stated, securities = matched.holdings, matched.securities.values()
    holdings = (stated.heading.encode(), stated.encode_body()) if stated else (None, None)
    held = {it.name: it for it in securities if it.segment in ("shares", "funds")}
    yield "about", [(revision, " ".join(sorted(matched.unvalued)), *holdings)]
    yield "names", [(alias, name) for alias, name in matched.names.items() if name in held]
    yield "securities", [
        (it.name, it.segment, it.isin, it.is_equity,
         float(-it.lots.quantity if it.lots.is_short else it.lots.quantity), float(it.lots.cost),
         float(it.oversold), it.has_unexplained_split, _iso(it.doubtful_until))
        for it in securities
        if it.name in held or it.lots.queue
    ]  # fmt: skip
    yield "gains", [_gain_row(gain, matched) for gain in matched.gains]
    yield "charges", [
        (_iso(it.day), it.segment, float(it.amount), it.is_for_trading,
         _iso(it.exact_from), _iso(it.exact_to))
        for it in matched.charges
    ]  # fmt: skip
    yield "dividends", [(_iso(it.day), it.symbol, float(it.amount)) for it in matched.dividends]
    yield "cash_flows", [
        (name, _iso(day), float(amount))
        for name, it in held.items()
        for day, amount in it.cash_flows.items()
    ]  # fmt: skip
    yield "lots", [
        (name, _iso(lot.day), float(lot.quantity), float(lot.price), float(lot.charges),
         lot.value_in_2018 and float(lot.value_in_2018))
        for name, it in held.items()
        for lot in it.lots.queue
    ]  # fmt: skip
    yield "lots_then", [
        (moment, name, float(quantity), float(cost))
        for moment, positions in enumerate(matched.lots_then)
        for name, (quantity, cost) in positions.items()
    ]  # fmt: skip


def _gain_row(gain: Gain, matched: Matched) -> tuple[object, ...]:
    day, entry_day, name, segment, gain_class, *amounts, source, _ = gain
    is_doubtful = source == "lots" and day <= matched.securities[name].doubtful_until
    flag = _flag(gain, matched) if gain_class in ("short_term", "long_term") else None
    described = _iso(day), _iso(entry_day), name, segment, gain_class
    return *described, *map(float, amounts), source, int(is_doubtful), flag


def _flag(gain: Gain, matched: Matched) -> str | None:
    """Why its tax may differ from our estimate."""
    if gain.lacks_2018_value:
        return "needs_2018_value"
    for bonus in matched.bonus_days.get(gain.security, ()) if gain.profit < 0 else ():
        if add_months(bonus, -3) <= gain.entry_day < bonus <= gain.day <= add_months(bonus, 9):
            return "possible_bonus_stripping"
    if timedelta(0) <= long_term_from(gain.entry_day) - gain.day <= timedelta(2):
        return "within_a_day_of_long_term"
    return None
