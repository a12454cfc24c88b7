"""Working everything out from the imports, our record of fills and the person's corrections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain
from operator import attrgetter

from kite_desktop.catalog.securities import security_key
from kite_desktop.history import sources
from kite_desktop.history.console_gains import ConsoleGains
from kite_desktop.history.corrections import Correction
from kite_desktop.history.fills import RecordedFill
from kite_desktop.history.replay import Charge, Gain, Replay, Security
from kite_desktop.history.securities import is_equity, is_equity_fund, join_securities
from kite_desktop.history.statement import Fill, Payment, Segment, Statement, days_traded

Positions = dict[str, tuple[Decimal, Decimal]]  # each security's quantity and cost


@dataclass(frozen=True)
class Matched:
    securities: dict[str, Security]
    names: dict[str, str]  # the security of each `security_key` and ISIN
    gains: list[Gain]
    charges: list[Charge]
    dividends: list[Payment]
    bonus_days: dict[str, set[date]]
    unvalued: set[str]
    holdings: Statement | None  # the latest
    lots_then: list[Positions]  # as that statement's day began, and as it ended


def match(
    statements: Sequence[Statement],
    recorded: Sequence[RecordedFill],
    corrections: Sequence[Correction],
    today: date,
) -> Matched:
    books = [statement.fills for statement in statements if statement.fills]
    imported = days_traded(chain(*books)) if recorded else set()
    books.append(list(sources.from_record(recorded, imported, today)))
    names, by_symbol = _identify(books, statements, corrections)
    securities = {security.name: security for security in by_symbol.values()}
    days = sources.merge_tradebooks(books, {symbol: it.name for symbol, it in by_symbol.items()})

    stated = [it for it in statements if it.heading.kind == "holdings"]
    holdings = max(reversed(stated), key=lambda it: it.heading.last_day, default=None)
    stated_on = holdings.heading.last_day if holdings else today
    due: defaultdict[date, list[Correction]] = defaultdict(list)
    bonus_days: defaultdict[str, set[date]] = defaultdict(set)
    for correction in sorted(corrections, key=lambda it: it.kind == "lot"):
        due[correction.day].append(correction)
        if correction.kind == "bonus":
            bonus_days[by_symbol[correction.symbol].name].add(correction.day)

    replay, lots_then = Replay(securities), []
    for day in sorted({*days, *due, stated_on}):
        if holdings and day == stated_on:
            lots_then.append(_positions(securities))
        for correction in due[day]:
            replay.correct(by_symbol[correction.symbol].name, correction)
        replay.trade(day, days.get(day, {}))
        if holdings and day == stated_on:
            lots_then.append(_positions(securities))

    console = ConsoleGains([it for it in statements if it.heading.kind == "tax_pnl"], by_symbol)
    gains = list(console.gains())
    for gain in gains:
        if gain.segment == "shares" and not gain.buy_value:
            bonus_days[gain.security].add(gain.entry_day)
    gains += [it for it in replay.gains if not console.covers(it.day, it.segment)]
    charges = [it for it in replay.charges if not console.covers(it.day, it.segment)]
    return Matched(
        securities,
        names,
        gains,
        [*charges, *console.charges()],
        list(console.dividends()),
        bonus_days,
        sources.unvalued(recorded),
        holdings,
        lots_then,
    )


def _identify(
    books: Sequence[Sequence[Fill]],
    statements: Sequence[Statement],
    corrections: Sequence[Correction],
) -> tuple[dict[str, str], dict[str, Security]]:
    """The name for each `security_key` and ISIN, and the security for each symbol as written."""
    last_seen: dict[tuple[str, str, Segment], date] = {
        (it.symbol, "", "shares"): date.min for it in corrections
    }
    described = attrgetter("symbol", "isin", "segment")
    for rows in (*books, *(it.exits for it in statements), *(it.dividends for it in statements)):
        in_order = sorted(rows, key=attrgetter("day"))
        latest = zip(map(described, in_order), map(attrgetter("day"), in_order), strict=True)
        for row, day in dict(latest).items():
            last_seen[row] = max(day, last_seen.get(row, day))
    for statement in statements:
        for row in map(described, statement.holdings):
            last_seen[row] = max(statement.heading.last_day, last_seen.get(row, date.min))

    seen = sorted(last_seen, key=lambda row: (last_seen[row], row))
    names = join_securities((symbol, isin) for symbol, isin, _ in seen)
    securities: dict[str, Security] = {}
    for symbol, isin, segment in seen:
        name = names[security_key(symbol)]
        isin = isin or (securities[name].isin if name in securities else "")
        securities[name] = Security(name, segment, isin, is_equity(name, isin))
    for symbol, verdict in _classes_by_console(statements):
        security = securities[names[security_key(symbol)]]
        if security.isin.startswith("INF"):
            security.is_equity = verdict
    return names, {symbol: securities[names[security_key(symbol)]] for symbol, _, _ in seen}


def _classes_by_console(statements: Sequence[Statement]) -> Iterator[tuple[str, bool]]:
    """Whether a fund or an ETF is taxed as equity, where a download tells."""
    for statement in statements:
        for held in statement.holdings:
            if held.segment == "funds" and is_equity_fund(held.category):
                yield held.symbol, is_equity_fund(f"{held.category} {held.symbol}")
        # The older layout, which has no charges, files every ETF under equity.
        told = (it for it in statement.exits if it.segment == "funds" or it.charges is not None)
        yield from {
            it.symbol: it.gain_class != "other" for it in told if it.gain_class != "intraday"
        }.items()


def _positions(securities: dict[str, Security]) -> Positions:
    return {
        name: (it.lots.quantity, it.lots.cost) for name, it in securities.items() if it.lots.queue
    }
