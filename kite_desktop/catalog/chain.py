"""Option chains, from the active contracts that have not expired."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.catalog.instrument import split_id
from kite_desktop.catalog.record import Record
from kite_desktop.catalog.search.aliases import (
    CASH_EXCHANGE,
    DERIVATIVE_EXCHANGE,
    traded_index,
)
from kite_desktop.catalog.search.near_misses import likely_underlyings
from kite_desktop.catalog.store import Store
from kite_desktop.catalog.suggestions import did_you_mean

_SUGGESTIONS = 3


@dataclass(frozen=True, slots=True)
class Strike:
    """One row of a chain: the call and the put at a strike price."""

    strike: float
    call: Record | None
    put: Record | None


@dataclass(frozen=True, slots=True)
class Chain:
    """A page of one underlying's options for one expiry."""

    exchange: str  # where the contracts trade
    name: str  # the contracts' name for the underlying: NIFTY
    underlying_exchange: str
    underlying_name: str  # its own: NIFTY 50
    spot: Record | None
    future: Record | None  # of the same expiry
    expiry: date
    expiry_type: str | None
    expiries: list[date]
    strikes: list[Strike]  # one page, ascending
    total_strikes: int


def read_chain(
    store: Store,
    underlying: str,
    exchange: str | None,
    expiry: date | None,
    today: date,
    page: slice,
    fields: Sequence[str],
) -> Chain:
    exchange, name = _resolve(store, underlying, exchange, today)
    expiries = _expiries(store, exchange, name, today)
    expiry = expiry or expiries[0]
    if expiry not in expiries:
        raise InvalidInput(
            f"{exchange}:{name} has no active options that expire on {expiry}. "
            f"Available expiries: {', '.join(map(str, expiries))}."
        )
    by_strike: dict[float, dict[str, int]] = {}
    for strike, kind, number in store.rows(
        "SELECT strike, type, number FROM contracts WHERE name = ? AND exchange = ? AND expiry = ?"
        " ORDER BY strike",
        name,
        exchange,
        expiry.isoformat(),
    ):
        by_strike.setdefault(strike, {})[kind] = number
    future = by_strike.pop(0, {})
    strikes = list(by_strike.items())
    numbers = [number for _, sides in [(0, future), *strikes[page]] for number in sides.values()]
    records: dict[int | None, Record] = dict(
        zip(numbers, store.numbered(numbers, fields), strict=True)
    )
    (an_option,) = store.numbered([min(strikes[0][1].values())])
    cash_exchange = CASH_EXCHANGE.get(exchange)
    spot = spot_of(store, cash_exchange, name, fields) if cash_exchange else None
    index = traded_index(name)
    return Chain(
        exchange=exchange,
        name=name,
        underlying_exchange=cash_exchange or exchange,
        underlying_name=spot["tradingsymbol"] if spot else index.symbol if index else name,
        spot=spot,
        future=records.get(future.get("FUT")),
        expiry=expiry,
        expiry_type=an_option["expiry_type"] or None,
        expiries=expiries,
        strikes=[
            Strike(strike, records.get(sides.get("CE")), records.get(sides.get("PE")))
            for strike, sides in strikes[page]
        ],
        total_strikes=len(strikes),
    )


def spot_of(store: Store, exchange: str, name: str, fields: Sequence[str]) -> Record | None:
    """The share or index on a cash exchange that contracts of this name are written on."""
    index = traded_index(name)
    records = store.select(
        "WHERE exchange = ?1 AND (tradingsymbol COLLATE NOCASE IN (?2, ?3)"
        " OR name = ?3 COLLATE NOCASE AND segment = 'INDICES')"
        " ORDER BY tradingsymbol != ?3, active DESC LIMIT 1",
        exchange,
        name,
        index.symbol if index else name,
        fields=fields,
    )
    return records[0] if records else None


def _resolve(store: Store, underlying: str, exchange: str | None, today: date) -> tuple[str, str]:
    """The exchange and the name under which this underlying has options."""
    prefix, name = split_id(underlying)
    given = {(exchange or "").strip().upper(), prefix} - {"", "INDICES"}
    wanted = {DERIVATIVE_EXCHANGE.get(each, each) for each in given}
    if len(wanted) > 1:
        raise InvalidInput(f"'{plain(underlying, 60)}' is not on {plain(exchange, 10)}. Give one.")
    if index := traded_index(name):
        name = index.underlying
    offering = _exchanges(store, name, today)
    if not offering:
        others = [
            f"{other.exchange}:{other.target}"
            for other in likely_underlyings(store, name)
            if other.exchange in _exchanges(store, str(other.target), today)
        ]
        hint = did_you_mean(others[:_SUGGESTIONS])
        raise InvalidInput(f"There are no active options on '{plain(name, 60)}'. {hint}")
    chosen = wanted.pop() if wanted else offering[0]
    if chosen not in offering:
        raise InvalidInput(
            f"{name} has no active options on {plain(chosen, 10)}. "
            f"Set exchange to {' or '.join(offering)}."
        )
    return chosen, name


def _exchanges(store: Store, name: str, today: date) -> list[str]:
    """Where it has options, the main market first: NFO before BFO, MCX before NCO."""
    return store.column(
        "SELECT exchange FROM underlyings_ranked AS traded WHERE target = ?1 AND EXISTS ("
        " SELECT 1 FROM contracts WHERE name = ?1 AND exchange = traded.exchange"
        " AND expiry >= ?2 AND type != 'FUT') ORDER BY place",
        name,
        today.isoformat(),
    )


def _expiries(store: Store, exchange: str, name: str, today: date) -> list[date]:
    days = store.column(
        "SELECT DISTINCT expiry FROM contracts WHERE name = ? AND exchange = ? AND expiry >= ?"
        " AND type != 'FUT' ORDER BY expiry",
        name,
        exchange,
        today.isoformat(),
    )
    return [date.fromisoformat(day) for day in days]
