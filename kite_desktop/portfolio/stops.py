"""The instructions at Kite that would trade if the price went against a holder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from kite_desktop.broker.models.alert import Alert
from kite_desktop.broker.models.gtt import Gtt, StoredGtt
from kite_desktop.broker.models.order import ENDED, STOP_TYPES, Order
from kite_desktop.broker.models.row import Row, as_price
from kite_desktop.broker.parsed import required
from kite_desktop.finance.rupees import exact


@dataclass(frozen=True)
class Stop:
    """Sells on a fall, or buys on a rise. The opposite is a target, which protects nothing."""

    order: Order
    trigger: Decimal
    key: str  # the argument that names it in the tool that manages it
    id: str | int

    def as_json(self) -> Row:
        return {self.key: self.id, "trigger": float(self.trigger), "quantity": self.order.quantity}


def in_orders(rows: list[Row]) -> Iterator[Stop]:
    unfilled = {row["order_id"] for row in rows if not row.get("filled_quantity")}
    for row in rows:
        # Once OPEN it has fired and the price has gone past its limit.
        is_waiting = row["status"] not in (*ENDED, "OPEN")
        is_for_later = row.get("variety") == "co" and row.get("parent_order_id") in unfilled
        if is_waiting and row["order_type"] in STOP_TYPES and not is_for_later:
            order = Order.unfilled(row)
            if order.trigger_price:
                yield Stop(order, order.trigger_price, "order_id", row["order_id"])


def in_gtts(rows: list[Row], price_of: Callable[[Order], float | None]) -> Iterator[Stop]:
    """`price_of` tells the direction of one that doesn't record the price that it was set at."""
    for row in rows:
        if row["status"] == "active" and row["orders"]:
            gtt = required(StoredGtt, row).gtt
            for leg, falls in zip(gtt.legs, _falls(gtt, price_of), strict=True):
                if falls is (not leg.order.is_buy):
                    yield Stop(leg.order, leg.trigger, "trigger_id", row["id"])


def in_alerts(rows: list[Row]) -> Iterator[Stop]:
    """Only those that watch the price of the instrument that they trade."""
    for row in rows:
        terms = (row["type"], row["status"], row["lhs_attribute"], row["rhs_type"])
        if terms != ("ato", "enabled", "LastTradedPrice", "constant"):
            continue
        for order in Alert.from_form(row).orders:
            adverse = ">" if order.is_buy else "<"
            if order.tradingsymbol == row["lhs_tradingsymbol"] and adverse in row["operator"]:
                yield Stop(order, exact(row["rhs_constant"]), "uuid", row["uuid"])


def _falls(gtt: Gtt, price_of: Callable[[Order], float | None]) -> tuple[bool | None, ...]:
    if len(gtt.legs) == 2:
        return True, False
    # A trailing trigger can have moved past the price that it was set at.
    if gtt.type.startswith("trailing"):
        return tuple(not order.is_buy for order in gtt.orders)
    return gtt.falls(gtt.last_price or as_price(price_of(gtt.orders[0])))
