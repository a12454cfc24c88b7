"""One account as Kite last showed it. The gate, reports, views and tray all work from this."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from kite_desktop.base.errors import UserError
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.alert import LAST_PRICE, Operand, StoredAlert
from kite_desktop.broker.models.funds import Funds
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.holding import Holding
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.quote import Quote
from kite_desktop.broker.models.row import Listing
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.portfolio import pending
from kite_desktop.portfolio.ledger import Ledger
from kite_desktop.portfolio.shares import Shares


class Part(StrEnum):
    """What can be read, named as in `Snapshot`."""

    ORDERS = "orders"
    POSITIONS = "positions"
    HOLDINGS = "holdings"
    GTTS = "gtts"
    ALERTS = "alerts"
    FUNDS = "funds"
    QUOTES = "quotes"


class LastPrice(NamedTuple):
    value: Decimal
    source: Literal["quote", "portfolio", "margin", "caller", "entry"]  # only a quote is live


@dataclass(frozen=True)
class Snapshot:
    """A part is None if it was not read, and `failures` says why if it could not be."""

    lookup: InstrumentLookup
    orders: Listing[OrderStatus] | None = None
    positions: Listing[Position] | None = None
    holdings: Listing[Holding] | None = None
    gtts: Listing[StoredGtt] | None = None
    alerts: Listing[StoredAlert] | None = None
    funds: Funds | None = None
    quotes: Mapping[str, Quote] = field(default_factory=dict)  # by instrument id
    share_costs: Mapping[str, Decimal] = field(default_factory=dict)  # where there is no quote
    is_free_plan: bool = False
    read_at: Mapping[Part, float] = field(default_factory=dict)  # when each was asked for
    failures: Mapping[Part, UserError] = field(default_factory=dict)

    @cached_property
    def shares(self) -> Shares:
        return Shares(self.holdings or (), self.positions or (), self.lookup)

    @cached_property
    def pending(self) -> tuple[pending.PendingOrder, ...]:
        found = list(pending.in_order_book(self.orders or ()))
        for gtt in self.gtts or ():
            if gtt.is_active:
                last = None if gtt.gtt.last_price else self.last_price(gtt.instrument_id)
                found += pending.in_gtt(gtt.gtt, str(gtt.id), last.value if last else None)
        for alert in self.alerts or ():
            if alert.status == "enabled" and alert.items:
                found += pending.in_alert(alert.alert, alert.uuid)
        return tuple(found)

    @cached_property
    def ledger(self) -> Ledger:
        """It is shared, so change only a copy. A part that was not read counts as empty."""
        ledger = self._ledger_of_held.copy()
        ledger.add(self.pending)
        return ledger

    def updated(self, **news: Any) -> "Snapshot":
        """With those fields replaced. What is held is not counted again unless it may differ."""
        later = replace(self, **news)
        if news.keys().isdisjoint(("holdings", "positions", "lookup")):
            counted = vars(self).keys() & {"shares", "_ledger_of_held"}
            vars(later).update({name: vars(self)[name] for name in counted})
        return later

    @cached_property
    def lagging(self) -> set[str]:
        """The symbols with a fill that is in the order book but not yet in the positions.

        Such an order is counted neither as pending nor as filled.
        """
        unseen: Counter[tuple[str, str]] = Counter()
        for order in self.orders if self.orders and self.positions else ():
            unseen[order.tradingsymbol, order.transaction_type] += order.filled_quantity or 0
        for row in self.positions or ():
            unseen[row.tradingsymbol, "BUY"] -= row.day_buy_quantity or 0
            unseen[row.tradingsymbol, "SELL"] -= row.day_sell_quantity or 0
        return {symbol for (symbol, _), quantity in unseen.items() if quantity > 0}

    async def prepare(self) -> None:
        """Work out `ledger` now, in slices, so that no window waits on it later."""
        stages = ("shares", "_ledger_of_held", "pending", "ledger")
        async for name in in_slices(it for it in stages if it not in vars(self)):
            getattr(self, name)

    def has(self, *parts: Part) -> bool:
        """Whether each was read. A null list proves nothing, so it doesn't count."""
        found = (getattr(self, part) for part in parts)
        return all(it is not None and not getattr(it, "is_null", False) for it in found)

    def order(self, order_id: str) -> OrderStatus | None:
        return self.orders.first("order_id", order_id) if self.orders else None

    def tagged(self, tag: str | None) -> list[OrderStatus]:
        return self.orders.having(tags=[tag]) if self.orders else []

    def gtt(self, trigger_id: int) -> StoredGtt | None:
        return self.gtts.first("id", trigger_id) if self.gtts else None

    def alert(self, uuid: str) -> StoredAlert | None:
        return self.alerts.first("uuid", uuid) if self.alerts else None

    def last_price(self, instrument_id: str) -> LastPrice | None:
        """From the best source that has one."""
        if (quote := self.quotes.get(instrument_id)) and quote.last_price:
            return LastPrice(quote.last_price, "quote")
        position = self._positions_by_id.get(instrument_id)
        exchange, _, tradingsymbol = instrument_id.partition(":")
        for row in (position, self.shares.find(exchange, tradingsymbol)):
            if row and row.last_price:
                return LastPrice(row.last_price, "portfolio")
        cost = self.share_costs.get(instrument_id)
        return LastPrice(cost, "margin") if cost else None

    def value_of(self, operand: Operand) -> Decimal | None:
        """What an alert watches, if it is something that we can tell."""
        if operand.attribute == LAST_PRICE:
            last = self.last_price(operand.instrument_id)
            return last.value if last else None
        quote = self.quotes.get(operand.instrument_id)
        return quote.attribute(operand.attribute) if quote else None

    def multiplier(self, instrument_id: str) -> int | None:
        """The catalog's or, as Kite's documented feed has none for commodities, a position's."""
        exchange, _, tradingsymbol = instrument_id.partition(":")
        position = self._positions_by_id.get(instrument_id)
        held = int(position.multiplier or 0) if position else 0
        return self.lookup.multiplier(exchange, tradingsymbol) or held or None

    @cached_property
    def _ledger_of_held(self) -> Ledger:
        return Ledger(self.positions or (), self.shares, self.lookup)

    @cached_property
    def _positions_by_id(self) -> dict[str, Position]:
        return {row.instrument_id: row for row in self.positions or ()}
