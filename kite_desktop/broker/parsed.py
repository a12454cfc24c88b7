"""Kite's replies as typed models, for code that computes with them."""

from collections.abc import Sequence
from decimal import Decimal

from kite_desktop.base import advice
from kite_desktop.base.signals import Signal
from kite_desktop.base.slices import free_in_slices, in_slices
from kite_desktop.broker.client import Kite, as_row, as_rows
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.alert import AlertFiring, StoredAlert
from kite_desktop.broker.models.funds import BasketMargin, Funds, OrderMargin
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.holding import FundHolding, Holding, HoldingsSummary
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing, R, Row
from kite_desktop.broker.models.trade import Trade
from kite_desktop.broker.models.user import User
from kite_desktop.finance.rupees import json_number


class ParsedKite:
    """Every call may raise KiteError or LoginRequired."""

    def __init__(self, kite: Kite) -> None:
        self.positions_read: Signal[[Listing[Position]]] = Signal()
        self._kite = kite

    async def user(self) -> User:
        return required(User, await self._kite.profile())

    async def orders(self) -> Listing[OrderStatus]:
        return await _listing(OrderStatus, await self._kite.read("/orders"))

    async def order_history(self, order_id: str) -> Listing[OrderStatus]:
        """Oldest first."""
        return await _listing(OrderStatus, await self._kite.read(f"/orders/{order_id}"))

    async def trades(self) -> Listing[Trade]:
        return await _listing(Trade, await self._kite.trades())

    async def positions(self) -> Listing[Position]:
        """The `net` view. The `day` view repeats the same trades."""
        views = as_row(await self._kite.read("/portfolio/positions") or {})
        return await self._net_positions(views)

    async def net_and_day_positions(self) -> tuple[Listing[Position], Listing[Position]]:
        """They overlap, so never add them up."""
        views = as_row(await self._kite.read("/portfolio/positions") or {})
        return await self._net_positions(views), await _listing(Position, views.get("day"))

    async def _net_positions(self, views: Row) -> Listing[Position]:
        self.positions_read.emit(net := await _listing(Position, views.get("net")))
        return net

    async def holdings(self) -> Listing[Holding]:
        return await _listing(Holding, await self._kite.read("/portfolio/holdings"))

    async def holdings_summary(self) -> HoldingsSummary:
        return required(HoldingsSummary, await self._kite.holdings_summary())

    async def fund_holdings(self) -> Listing[FundHolding]:
        return await _listing(FundHolding, await self._kite.read("/mf/holdings"))

    async def gtts(self) -> Listing[StoredGtt]:
        return await _listing(StoredGtt, await self._kite.read("/gtt/triggers"))

    async def gtt(self, trigger_id: int) -> StoredGtt:
        return required(StoredGtt, await self._kite.gtt(trigger_id))

    async def alerts(self) -> Listing[StoredAlert]:
        return await _listing(StoredAlert, await self._kite.alerts_or_null())

    async def alert_history(self, uuid: str) -> Listing[AlertFiring]:
        return await _listing(AlertFiring, await self._kite.alert_history(uuid))

    async def funds(self) -> Funds:
        return required(Funds, await self._kite.margins())

    async def order_margins(self, orders: Sequence[Order]) -> list[OrderMargin]:
        """One for each order."""
        rows = await self._kite.order_margins([_margin_query(order) for order in orders])
        return _one_each(rows, orders)

    async def basket_margins(
        self, orders: Sequence[Order]
    ) -> tuple[BasketMargin, list[OrderMargin]]:
        """The margin of the whole, and of each order alone."""
        basket = await self._kite.basket_margins([_margin_query(order) for order in orders])
        return required(BasketMargin, basket), _one_each(as_rows(basket.get("orders")), orders)


def required(model: type[R], row: Row) -> R:
    """Raises KiteError if the row can't be read."""
    if parsed := model.parse(row):
        return parsed
    raise unreadable()


def unreadable() -> KiteError:
    return KiteError("DataException", "Kite sent data that could not be read", advice.DO_IT_IN_KITE)


async def _listing(model: type[R], data: object) -> Listing[R]:
    parsed = [(model.parse(row), row) async for row in in_slices(as_rows(data))]
    listing = Listing.from_parsed(parsed, is_null=data is None)
    free_in_slices(listing, listing.rows)
    return listing


def _one_each(rows: list[Row], orders: Sequence[Order]) -> list[OrderMargin]:
    if len(rows) != len(orders):
        raise unreadable()
    return [required(OrderMargin, row) for row in rows]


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
