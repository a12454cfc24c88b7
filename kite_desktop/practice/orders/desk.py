"""The broker's side of an order: checks, margin, slices and varieties."""

from collections.abc import Callable, Mapping, Sequence

from kite_desktop.practice.account import holdings, margins
from kite_desktop.practice.account.state import Account, Order, Ticket
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.options import Options
from kite_desktop.practice.orders import rules
from kite_desktop.practice.orders.matching import Exchange
from kite_desktop.practice.protocol import Refusal, Row, ShortOfFunds, read

_MOST_SLICES = 10
_MOST_MODIFICATIONS = 25
_MODIFIABLE = (
    *("order_type", "quantity", "price", "trigger_price"),
    *("disclosed_quantity", "validity", "validity_ttl", "market_protection"),
)


class OrderDesk:
    """The broker's desk, which takes, modifies and cancels orders before the exchange does."""

    def __init__(self, account: Account, market: Market, options: Callable[[], Options]) -> None:
        self._account = account
        self._market = market
        self._options = options
        self.exchange = Exchange(account, market)
        self.to_reject: dict[str, str] = {}
        self.to_hold: set[str] = set()

    def find(self, order_id: str) -> Order:
        if order := self._account.orders.get(order_id):
            return order
        raise Refusal("Couldn't find that `order_id`.", "GeneralException")

    def place(self, ticket: Ticket) -> Row:
        """Raises `Refusal` if nothing was placed. Slices after the first fail in the reply."""
        instrument = self._market.catalog[ticket.instrument_id]
        if not (ticket.autoslice and 0 < instrument.freeze < ticket.quantity):
            return {"order_id": self._place(ticket).id}
        rules.check_terms(instrument, ticket)
        size = instrument.freeze - instrument.freeze % instrument.lot
        if ticket.quantity > size * _MOST_SLICES:
            raise Refusal(f"An order can be split into at most {_MOST_SLICES} slices.")
        first = self._place(ticket.changed(quantity=size), ["autoslice"])
        children: list[Row] = []
        for placed in range(size, ticket.quantity, size):
            piece = ticket.changed(quantity=min(size, ticket.quantity - placed))
            try:
                child = self._place(piece, ["autoslice", f"autoslice:{first.id}"])
            except Refusal as refusal:
                if isinstance(refusal, ShortOfFunds):
                    refusal.error_type = "MarginException"  # as in Zerodha's sample of a slice
                children.append({"error": {"code": refusal.status, **refusal.row()}})
            else:
                children.append({"order_id": child.id})
        return {"order_id": first.id, "children": children}

    def attempt(self, ticket: Ticket) -> Row:
        """Place an order on the user's behalf, and report the outcome as a GTT does."""
        try:
            order_id = self.place(ticket)["order_id"]
        except Refusal as refusal:
            return {"status": "failed", "order_id": "", "rejection_reason": refusal.message}
        return {"status": "success", "order_id": order_id, "rejection_reason": ""}

    def modify(self, variety: str, order_id: str, fields: Mapping[str, str]) -> Row:
        """Omitted fields keep their values. A quantity is the total, fills included."""
        order = self._live(variety, order_id, "modified")
        if order.modifications >= _MOST_MODIFICATIONS:
            raise Refusal("Maximum allowed order modifications exceeded.", "NetworkException")
        changes = {name: fields[name] for name in _MODIFIABLE if name in fields}
        ticket = _without_unused_prices(read(Ticket, order.ticket.model_dump() | changes))
        if ticket.quantity <= order.latest.filled:
            raise Refusal("Quantity should be more than the quantity already filled.")
        if variety in ("co", "iceberg") and ticket.quantity != order.ticket.quantity:
            raise Refusal(f"The quantity of {variety} orders cannot be modified.")
        rules.check(self._market, ticket.changed(variety="regular"))
        rules.check_protection(ticket)
        if not _is_cover_stop(order):
            rest = ticket.changed(quantity=ticket.quantity - order.latest.filled)
            order.margin = self._check_account(rest, replacing=order)
        order.modifications += 1
        if "AMO" in order.latest.status:
            self.exchange.record(order, "MODIFY AMO REQ RECEIVED")
            self.exchange.amend(order, ticket)
        else:
            self.exchange.record(order, "MODIFY VALIDATION PENDING", "MODIFY PENDING", "MODIFIED")
            self.exchange.open(order, ticket)
        return {"order_id": order.id}

    def cancel(self, variety: str, order_id: str) -> Row:
        """Cancelling a cover order's stop exits its position."""
        order = self._live(variety, order_id, "cancelled")
        if _is_cover_stop(order):
            if self.find(order.parent_id or "").is_live:
                raise Refusal("Cancel the first leg of this cover order instead.")
            self.exchange.open(order, order.ticket.changed(order_type="MARKET"))
            return {"order_id": order.id}
        self.exchange.cancel(order)
        for stop in self._account.live_orders():
            if stop.parent_id == order.id and order.latest.filled:
                self.exchange.amend(stop, stop.ticket.changed(quantity=order.latest.filled))
            elif stop.parent_id == order.id:
                self.exchange.cancel(stop)
        return {"order_id": order.id}

    def release(self, ticket: Ticket) -> None:
        """Send yesterday's after-market order to the exchange."""
        if ticket.instrument_id not in self._market.catalog.by_id:
            return
        order = self.exchange.receive(ticket, "AMO REQ RECEIVED")
        try:
            order.margin = self._check_account(ticket, replacing=order)
        except Refusal as refusal:
            self.exchange.record(order, "REJECTED", message=refusal.message)
        else:
            self._send(order)

    def _place(self, ticket: Ticket, tags: Sequence[str] = ()) -> Order:
        if ticket.exchange in self._options().inactive_exchanges:
            message = f"{ticket.exchange} is disabled for your account. Activate the segment first."
            raise Refusal(message, "PermissionException", 403)
        ticket = _without_unused_prices(ticket)
        rules.check(self._market, ticket)
        if ticket.variety == "co" and ticket.order_type not in ("MARKET", "LIMIT"):
            raise Refusal("A cover order is either MARKET or LIMIT.")
        margin = self._check_account(ticket)
        if ticket.variety == "amo":
            order = self.exchange.receive(ticket, "AMO REQ RECEIVED")
        elif ticket.variety == "iceberg":
            order = self.exchange.receive(ticket.changed(quantity=ticket.iceberg_quantity))
            order.meta = {"iceberg": _first_leg(ticket)}
        else:
            order = self.exchange.receive(ticket)
        order.margin = margin
        order.tags += tags
        if ticket.variety != "amo":
            self._send(order)
        return order

    def _send(self, order: Order) -> None:
        ticket = order.ticket
        self.exchange.record(order, "VALIDATION PENDING")
        if reason := self.to_reject.pop(ticket.instrument_id, None):
            self.exchange.record(order, "REJECTED", message=reason)
            return
        order.held = ticket.instrument_id in self.to_hold or ticket.variety == "auction"
        self.to_hold.discard(ticket.instrument_id)
        self.exchange.record(order, "OPEN PENDING")
        self.exchange.open(order, ticket)
        if ticket.variety == "co":
            side = "SELL" if ticket.sign > 0 else "BUY"
            stop = self.exchange.receive(
                ticket.changed(
                    transaction_type=side, order_type="SL-M", price=0.0, market_protection=-1.0
                )
            )
            stop.parent_id = order.id
            self.exchange.open(stop, stop.ticket)

    def _check_account(self, ticket: Ticket, replacing: Order | None = None) -> float:
        """Refuse what the account can't deliver or pay for. Returns the margin per unit."""
        if ticket.sign < 0 and ticket.product in holdings.DELIVERY_PRODUCTS:
            needs_consent = self._options().demat_consent == "consent"
            holdings.check_sale(self._account, self._market, ticket, replacing, needs_consent)
        released = replacing.margin * replacing.pending if replacing else 0.0
        return margins.require(self._account, self._market, ticket, released) / ticket.quantity

    def _live(self, variety: str, order_id: str, verb: str) -> Order:
        order = self.find(order_id)
        if variety != order.ticket.variety:
            raise Refusal(f"Invalid `variety`. This is a {order.ticket.variety} order.")
        if not order.is_live:
            raise Refusal(f"Order cannot be {verb} as it is {order.latest.status.lower()}.")
        return order


def _is_cover_stop(order: Order) -> bool:
    return order.ticket.variety == "co" and order.parent_id is not None


def _without_unused_prices(ticket: Ticket) -> Ticket:
    triggered = ticket.order_type in ("SL", "SL-M") or ticket.variety == "co"
    return ticket.changed(
        price=ticket.price if ticket.order_type in ("LIMIT", "SL") else 0.0,
        trigger_price=ticket.trigger_price if triggered else 0.0,
    )


def _first_leg(iceberg: Ticket) -> Row:
    return {
        "leg": 1,
        "legs": iceberg.iceberg_legs,
        "leg_quantity": iceberg.iceberg_quantity,
        "total_quantity": iceberg.quantity,
        "remaining_quantity": iceberg.quantity - iceberg.iceberg_quantity,
    }
