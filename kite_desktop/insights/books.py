"""Everything held, grouped by underlying and priced for `finance.book`."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.broker.market_hours import expiry_of
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.broker.models.quote import Quote, parse_quotes
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.chain import Chain
from kite_desktop.catalog.instrument import Instrument, split_id
from kite_desktop.catalog.search.aliases import CASH_EXCHANGE, traded_index
from kite_desktop.catalog.securities import security_key
from kite_desktop.finance.book import Book, Leg, Terms
from kite_desktop.finance.options import years_until
from kite_desktop.insights.chain_prices import RATE, PricedChain, find_chain, ids_to_quote
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.cover import Contract
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.portfolio.valuation import value_shares

_MOST_SUGGESTED = 8


@dataclass(frozen=True)
class Held:
    """A position, or one company's shares."""

    id: str
    product: str
    quantity: int
    contract: Contract
    cost: float | None
    derivative: Instrument | None = None


@dataclass
class Underlying:
    """What is held on one share, index or commodity."""

    name: str
    held: list[Held] = field(default_factory=list)
    spot: float | None = None
    legs: dict[Held, Leg] = field(default_factory=dict)  # those that have a price
    doubts: dict[str, str] = field(default_factory=dict)  # by id: what its figures lack

    @cached_property
    def book(self) -> Book | None:
        """With P&L from now."""
        is_whole = len(self.legs) == len(self.held)
        return Book(list(self.legs.values()), self.spot) if is_whole else None

    @cached_property
    def book_at_cost(self) -> Book | None:
        """With P&L from the average prices."""
        legs = [replace(leg, price=it.cost) for it, leg in self.legs.items() if it.cost]
        return Book(legs, self.spot) if len(legs) == len(self.held) else None

    @property
    def derivatives(self) -> list[Instrument]:
        return [it.derivative for it in self.held if it.derivative]

    @property
    def expiry(self) -> date | None:
        """The first option's or, with none, the first future's."""
        options = [it for it in self.derivatives if it.is_option]
        return min((it.expiry for it in options or self.derivatives if it.expiry), default=None)


async def read_underlyings(
    account: Account, report: Report, only: str | None = None, client: Hashable = None
) -> list[Underlying] | None:
    """Those with derivatives first, then the largest. None if the positions are unknown."""
    parts = Part.POSITIONS, Part.HOLDINGS
    snapshot, now = await report.snapshot(account, *parts, needs_catalog=True), account.clock.now()
    if not snapshot.has(Part.POSITIONS):
        return None
    groups = await asyncio.to_thread(_by_underlying, snapshot, now)
    found = [chosen(groups, only)] if only else groups

    pricer = _Pricer(snapshot, now)
    if ids := [id for underlying in found for id in pricer.ids_to_quote(underlying)]:
        rows = await report.read("quotes", account.quotes.get(ids, Detail.FULL, client))
        pricer.use(await parse_quotes(rows or {}))

    def priced() -> list[Underlying]:
        for underlying in found:
            pricer.price(underlying)
        return sorted(found, key=lambda it: (not it.derivatives, -_size(it)))

    return await asyncio.to_thread(priced)


def _by_underlying(snapshot: Snapshot, now: datetime) -> list[Underlying]:
    groups: dict[str, Underlying] = {}
    for held in _everything_held(snapshot, now):
        name = held.contract.underlying or held.id
        groups.setdefault(name, Underlying(name)).held.append(held)
    return list(groups.values())


def chosen(underlyings: Sequence[Underlying], text: str) -> Underlying:
    """The one that "nifty", "NSE:NIFTY 50" or "INFY" means. Raises InvalidInput."""
    _, symbol = split_id(text)
    index = traded_index(symbol)
    wanted = (text, security_key(index.underlying if index else symbol))
    if found := next((it for it in underlyings if it.name in wanted), None):
        return found
    names = ", ".join(it.name for it in underlyings[:_MOST_SUGGESTED])
    others = f" There are positions or shares in {names}." if names else ""
    raise InvalidInput(f"Kite lists nothing held on {plain(text, 60)}.{others}")


def _everything_held(snapshot: Snapshot, now: datetime) -> Iterator[Held]:
    """Contracts that have settled are not held, though Kite lists them until the evening."""
    for position in open_positions(snapshot):
        row, listed = position.row, position.instrument
        if listed and listed.expiry and expiry_of(listed.exchange, listed.expiry) <= now:
            continue
        contract = snapshot.ledger.contract(Slot(row.exchange, row.tradingsymbol, row.product))
        cost = float(row.average_price) if row.average_price else None
        derivative = None if row.exchange in CASH_EXCHANGES else listed
        yield Held(position.id, row.product, row.quantity, contract, cost, derivative)
    for share, value in value_shares(snapshot).values.items():
        contract = Contract(security_key(share.tradingsymbol), "EQ", date.max)
        cost = float(value.invested / share.quantity) if value.invested else None
        yield Held(share.id, "CNC", share.quantity, contract, cost)


def _size(underlying: Underlying) -> float:
    return sum(abs(leg.units) * (underlying.spot or leg.price) for leg in underlying.legs.values())


class _Pricer:
    """Only underlyings with derivatives are quoted: Kite's lists have the prices of shares."""

    def __init__(self, snapshot: Snapshot, now: datetime) -> None:
        self._snapshot, self._now = snapshot, now
        self._chains: dict[tuple[str, str, date | None], Chain] = {}
        self._priced: dict[tuple[str, str, date | None], PricedChain] = {}
        self._spot_ids: defaultdict[str, list[str]] = defaultdict(list)

    def ids_to_quote(self, underlying: Underlying) -> Iterator[str]:
        if not (index := self._snapshot.lookup.index):
            return
        for each in underlying.derivatives:
            yield each.id
            cash = CASH_EXCHANGE.get(each.exchange)
            if cash and (spot_id := index.quote_id(f"{cash}:{each.name}")):
                self._spot_ids[underlying.name].append(spot_id)
                yield spot_id
            if each.is_option and each.active and _series(each) not in self._chains:
                name = f"{each.exchange}:{each.name}"
                chain = self._chains[_series(each)] = find_chain(
                    index, name, each.expiry, self._now
                )
                yield from ids_to_quote(chain)

    def use(self, quotes: Mapping[str, Quote]) -> None:
        self._snapshot = replace(self._snapshot, quotes=quotes)
        for series, chain in self._chains.items():
            self._priced[series] = PricedChain(chain, quotes, self._now)

    def price(self, underlying: Underlying) -> None:
        underlying.spot = self._spot(underlying)
        for held in underlying.held:
            leg, doubt = self._leg(held, underlying.spot)
            if leg:
                underlying.legs[held] = leg
            if doubt:
                underlying.doubts[held.id] = doubt

    def _spot(self, underlying: Underlying) -> float | None:
        """Where there is none to be had, as for commodities, the nearest forward stands in."""
        shares = [it.id for it in underlying.held if it.contract.kind == "EQ"]
        prices = [*map(self._last, self._spot_ids.get(underlying.name, []) + shares)]
        for each in sorted(underlying.derivatives, key=lambda it: it.expiry or date.max):
            chain = self._priced.get(_series(each))
            forward = chain.forward[0] if chain else None
            prices.append(forward if each.is_option else self._last(each.id))
        return next(filter(None, prices), None)

    def _leg(self, held: Held, spot: float | None) -> tuple[Leg | None, str | None]:
        last, listed = self._last(held.id), held.derivative
        if held.contract.kind == "EQ":
            return (Leg(held.quantity, spot), None) if spot and last else (None, "no last price")
        if not (listed and listed.expiry):
            return None, "not in the instrument list"
        if not (multiplier := self._snapshot.multiplier(held.id)):
            return None, "no multiplier"
        if not last:
            return None, "no last price"
        years = years_until(expiry_of(listed.exchange, listed.expiry), self._now)
        leg = Leg(held.quantity * multiplier, last, years)
        if listed.is_option:
            return self._option(leg, listed, spot)
        return replace(leg, basis=last / (spot or last)), None

    def _option(self, leg: Leg, listed: Instrument, spot: float | None) -> tuple[Leg, str | None]:
        strike, chain = float(listed.strike or 0), self._priced.get(_series(listed))
        terms = Terms("CE" if listed.instrument_type == "CE" else "PE", strike, RATE, None)
        forward = chain.forward[0] if chain else None
        if not (chain and forward and spot and (nearest := chain.nearest_volatility(*terms[:2]))):
            return replace(leg, terms=terms), "no volatility without a live price"
        source, volatility = nearest
        # Out of hours, prices belong to the close, and so must the time that is left.
        years = leg.years + years_until(self._now, chain.priced_at)
        leg = Leg(leg.units, 0, years, forward / spot, terms._replace(volatility=volatility))
        leg = replace(leg, price=leg.price_at(spot, years) or 0)
        return leg, None if source == listed.id else f"valued at the volatility of {source}"

    def _last(self, id: str) -> float | None:
        last = self._snapshot.last_price(id)
        return float(last.value) if last else None


def _series(option: Instrument) -> tuple[str, str, date | None]:
    return option.exchange, option.name, option.expiry
