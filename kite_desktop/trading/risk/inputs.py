"""What Kite can tell us about a proposal's market and account. Any of it may fail to arrive."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.broker.errors import NotInPlan
from kite_desktop.broker.models.alert import Alert
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.order import CASH_EXCHANGES, ENDED, Order, is_our_tag, tags_of
from kite_desktop.broker.models.row import Row, as_price
from kite_desktop.broker.parsed import required
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import json_number
from kite_desktop.portfolio.exits import Book
from kite_desktop.portfolio.prices import LastPrice, price_in_portfolio
from kite_desktop.trading.errors import reading_rows
from kite_desktop.trading.proposals.base import Proposal
from kite_desktop.trading.proposals.basket import Basket


@dataclass(frozen=True)
class Portfolio:
    positions: list[Row]
    holdings: list[Row]
    book: Book  # counts all else that may yet fill. It is shared, so change only a copy


@dataclass(frozen=True)
class RiskInputs:
    """None is "not known"."""

    listings: InstrumentLookup
    quotes: dict[str, Row] = field(default_factory=dict)
    is_free_plan: bool = False
    share_costs: dict[str, LastPrice] = field(default_factory=dict)  # where there is no quote
    order_margins: list[Row] | None = None  # one for each of the proposal's orders
    basket_margins: Row | None = None
    funds: Row | None = None
    portfolio: Portfolio | None = None

    def last_price(self, order: Order) -> LastPrice | None:
        if value := as_price(self.quotes.get(order.instrument_id, {}).get("last_price")):
            return LastPrice(value, "quote")
        rows = self.portfolio.positions + self.portfolio.holdings if self.portfolio else []
        held = price_in_portfolio(rows, self.listings, order.exchange, order.tradingsymbol)
        return held or self.share_costs.get(order.instrument_id)

    def multiplier(self, order: Order) -> int | None:
        """The catalog's or, as Kite's documented feed has none for commodities, a position's."""
        contract = order.exchange, order.tradingsymbol
        held = (
            int(row.get("multiplier") or 0)
            for row in (self.portfolio.positions if self.portfolio else ())
            if (row["exchange"], row["tradingsymbol"]) == contract
        )
        return self.listings.multiplier(*contract) or next(held, None) or None


async def gather_facts(
    account: Account,
    proposal: Proposal,
    rivals: list[Order],
    listings: InstrumentLookup,
    learn: Callable[..., None],
) -> None:
    """Pass each field of RiskInputs to `learn` as it arrives. `rivals` are our unlisted orders."""
    kite, orders = account.kite, proposal.orders

    async def quotes() -> None:
        wanted = [order.instrument_id for order in orders]
        try:
            learn(quotes=await account.quotes.get(wanted, Detail.FULL, client="approvals"))
        except NotInPlan:
            learn(is_free_plan=True)
            learn(share_costs=await _share_costs(account, orders))

    async def margins() -> None:
        queries, basket = [_margin_query(order) for order in orders], None
        if isinstance(proposal, Basket):
            basket = await kite.basket_margins(queries)
            rows = basket.get("orders") or []
        else:
            rows = await kite.order_margins(queries)
        learn(basket_margins=basket, order_margins=rows if len(rows) == len(orders) else None)

    async def funds() -> None:
        learn(funds=await kite.margins())

    async def portfolio() -> None:
        learn(portfolio=await read_portfolio(account, proposal, rivals, listings))

    async def try_for(part: Callable[[], Awaitable[None]]) -> None:
        with contextlib.suppress(UserError), reading_rows():
            await part()

    async with asyncio.TaskGroup() as group:
        for part in (portfolio, margins, quotes, funds):
            group.create_task(try_for(part))


async def read_portfolio(
    account: Account, proposal: Proposal, rivals: list[Order], listings: InstrumentLookup
) -> Portfolio:
    kite, own = account.kite, proposal.targets
    # Orders before positions: one that fills in between is then counted twice rather than missed.
    triggered = await _waiting_on_triggers(account, own) if proposal.waits_on_trigger else []
    rows = await kite.orders()
    positions, holdings = await asyncio.gather(kite.positions(), kite.holdings())
    resting = [
        Order.unfilled(row)
        for row in rows
        if row.get("status") not in ENDED and row.get("order_id") not in own
    ]
    listed = {tag for row in rows for tag in tags_of(row) if is_our_tag(tag)}
    unlisted = [order for order in rivals if order.tag not in listed]
    book = Book(positions["net"], holdings, listings)
    for order in resting + unlisted + triggered:
        book.promise(order)
    return Portfolio(positions["net"], holdings, book)


async def _waiting_on_triggers(account: Account, own: set[str]) -> list[Order]:
    gtts, alerts = await asyncio.gather(account.kite.gtts(), account.kite.alerts())
    orders = [
        max(required(StoredGtt, row).gtt.orders, key=lambda order: order.quantity)
        for row in gtts
        if row["status"] == "active" and str(row["id"]) not in own
    ]
    for row in alerts:
        if row["status"] == "enabled" and row.get("basket") and row["uuid"] not in own:
            orders += Alert.from_form(row).orders
    return orders


async def _share_costs(account: Account, orders: Sequence[Order]) -> dict[str, LastPrice]:
    """A share bought for delivery is paid for in full, so that margin is its price."""
    purchases = [
        Order(order.exchange, order.tradingsymbol, "BUY", 1, "CNC", "MARKET")
        for order in orders
        if order.exchange in CASH_EXCHANGES
    ]
    queries = [_margin_query(order) for order in purchases]
    rows = await account.kite.order_margins(queries) if queries else []
    return {
        order.instrument_id: LastPrice(cost, "margin")
        for order, row in zip(purchases, rows, strict=True)
        if (cost := as_price(row.get("total")))
    }


def _margin_query(order: Order) -> dict[str, object]:
    return {
        "exchange": order.exchange,
        "tradingsymbol": order.tradingsymbol,
        "transaction_type": order.transaction_type,
        "variety": order.variety,
        "product": order.product,
        "order_type": order.order_type,
        "quantity": order.quantity,
        "price": json_number(order.limit or Decimal(0)),
        "trigger_price": json_number(order.trigger_price or Decimal(0)),
    }
