"""The exchange: it takes orders that have passed every check, and fills them."""

from dataclasses import replace

from kite_desktop.practice.account import holdings
from kite_desktop.practice.account.state import Account, Order, Step, Ticket
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.orders import rules
from kite_desktop.practice.protocol import Row, stamp


class Exchange:
    """The order book, which fills an order when the market's price reaches it."""

    def __init__(self, account: Account, market: Market) -> None:
        self._account = account
        self._market = market

    def receive(self, ticket: Ticket, status: str = "PUT ORDER REQ RECEIVED") -> Order:
        order_id = f"{self._market.now:%y%m%d}{self._account.next_serial():09d}"
        order = Order(order_id, [Step(status, self._market.now, ticket)])
        self._account.orders[order_id] = order
        return order

    def record(self, order: Order, *statuses: str, message: str | None = None) -> None:
        order.history += [
            replace(order.latest, status=status, at=self._market.now, message=message)
            for status in statuses
        ]

    def amend(self, order: Order, ticket: Ticket) -> None:
        """Change the terms as of the latest entry in the order's history."""
        order.history[-1] = replace(order.latest, ticket=ticket)

    def open(self, order: Order, ticket: Ticket) -> None:
        """Put the order in the book on these terms, and fill it if the price allows."""
        instrument = self._market.catalog[ticket.instrument_id]
        last = self._market.last(instrument)
        if ticket.order_type == "MARKET" and ticket.market_protection:
            percent = rules.protection(instrument, ticket, last)
            limit = instrument.on_tick(last * (1 + ticket.sign * percent / 100))
            ticket = ticket.changed(order_type="LIMIT", price=limit)
            order.tags += ["mktp", f"mktp:{percent:.2f}"]
        self.record(order, "TRIGGER PENDING" if ticket.order_type in ("SL", "SL-M") else "OPEN")
        self.amend(order, ticket)
        if self._can_fill(order, last):
            self.fill(order, order.pending, last)
        elif ticket.validity == "IOC":
            self.cancel(order)

    def match(self) -> bool:
        """Move every live order on to the market's present. Returns whether any changed."""
        live = self._account.live_orders()
        wanted = {order.ticket.instrument_id for order in live}
        last = {name: self._market.last(self._market.catalog[name]) for name in wanted}
        return sum(self._match(order, last[order.ticket.instrument_id]) for order in live) > 0

    def fill(self, order: Order, quantity: int, price: float) -> None:
        ticket, before = order.ticket, order.latest
        if ticket.sign < 0 and ticket.product in holdings.DELIVERY_PRODUCTS:
            holdings.deliver(self._account, self._market, ticket, quantity)
        position = self._account.position(ticket.instrument_id, ticket.product)
        position.trade(ticket.sign * quantity, price)
        filled = before.filled + quantity
        average = round((before.filled * before.average_price + quantity * price) / filled, 6)
        status = "COMPLETE" if filled == ticket.quantity else "OPEN"
        order.history.append(Step(status, self._market.now, ticket, filled, average))
        self._account.trades.append(self._trade(order, quantity, price))
        if status == "COMPLETE" and ticket.variety == "iceberg":
            self._next_iceberg_leg(order)

    def cancel(self, order: Order) -> None:
        if "AMO" in order.latest.status:  # it never reached the exchange
            self.record(order, "CANCELLED AMO")
        else:
            self.record(order, "CANCEL PENDING", "CANCELLED")

    def _match(self, order: Order, last: float) -> bool:
        ticket = order.ticket
        if ticket.validity == "TTL" and self._minutes_old(order) >= ticket.validity_ttl:
            self.cancel(order)
            return True
        if self._can_fill(order, last):
            self.fill(order, order.pending, ticket.price or last)
            return True
        if self._is_triggered(order, last):
            self.open(
                order, ticket.changed(order_type="LIMIT" if ticket.order_type == "SL" else "MARKET")
            )
            return True
        return False

    def _minutes_old(self, order: Order) -> float:
        return (self._market.now - order.history[0].at).total_seconds() / 60

    def _can_fill(self, order: Order, last: float) -> bool:
        in_reach = order.ticket.sign * ((order.ticket.price or last) - last) >= 0
        return order.latest.status == "OPEN" and in_reach and not order.held

    def _is_triggered(self, order: Order, last: float) -> bool:
        # A cover order's stop sleeps until there is a position for it to close.
        if order.parent_id and self._account.orders[order.parent_id].is_live:
            return False
        reached = order.ticket.sign * (last - order.ticket.trigger_price) >= 0
        return order.latest.status == "TRIGGER PENDING" and reached

    def _next_iceberg_leg(self, done: Order) -> None:
        iceberg = done.meta["iceberg"]
        if not (remaining := iceberg["remaining_quantity"]):
            return
        leg = iceberg["leg"] + 1
        quantity = remaining if leg == iceberg["legs"] else iceberg["leg_quantity"]
        order = self.receive(done.ticket.changed(quantity=quantity))
        order.parent_id = done.parent_id or done.id
        order.margin = done.margin
        order.meta = {"iceberg": iceberg | {"leg": leg, "remaining_quantity": remaining - quantity}}
        self.open(order, order.ticket)

    def _trade(self, order: Order, quantity: int, price: float) -> Row:
        now = stamp(self._market.now)
        return {
            "trade_id": str(10_000_000 + self._account.next_serial()),
            "order_id": order.id,
            "exchange_order_id": exchange_id(order),
            **self._market.catalog[order.ticket.instrument_id].names(),
            "product": order.ticket.product,
            "transaction_type": order.ticket.transaction_type,
            "quantity": quantity,
            "average_price": price,
            "fill_timestamp": now,
            "exchange_timestamp": now,
            "order_timestamp": f"{order.history[0].at:%H:%M:%S}",
        }


def exchange_id(order: Order) -> str:
    return f"1{order.id}"
