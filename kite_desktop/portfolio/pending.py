"""What may yet trade: live orders, and those that wait inside GTTs and alerts.

The only definition of a stop is here.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from kite_desktop.broker.models.alert import LAST_PRICE, Alert
from kite_desktop.broker.models.gtt import Gtt
from kite_desktop.broker.models.order import STOP_TYPES, Order
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.catalog.securities import security_key


class Source(NamedTuple):
    """The order, GTT or alert at Kite that holds a pending order."""

    kind: Literal["order", "gtt", "alert"]
    id: str


@dataclass(frozen=True)
class PendingOrder:
    order: Order  # the part that has not filled
    source: Source
    trigger: Decimal | None = None  # the price of its own instrument that sets it off
    falls: bool | None = None  # whether the price must fall to reach that; None is unknown

    @property
    def is_on_the_market(self) -> bool:
        """Whether it can fill with no condition to be met first."""
        return self.source.kind == "order" and not self.trigger

    @property
    def is_adverse(self) -> bool:
        """Whether it sells on a fall or buys on a rise. The opposite is a target."""
        return bool(self.trigger) and self.falls is (not self.order.is_buy)

    @property
    def is_stop(self) -> bool:
        """Whether it would get a holder out: a limit on the near side of the trigger would not."""
        if not (self.is_adverse and self.trigger):
            return False
        limit = self.order.limit or self.trigger
        return limit >= self.trigger if self.order.is_buy else limit <= self.trigger

    def is_looser_than(self, old: "PendingOrder") -> bool:
        """Whether both are stops, and this one lets the loss run further."""
        if not (self.is_stop and old.is_stop and self.trigger and old.trigger):
            return False
        return self.trigger > old.trigger if self.order.is_buy else self.trigger < old.trigger


def as_order(order: Order, order_id: str) -> PendingOrder:
    """An order that has not been triggered yet, if it is a stop order."""
    source = Source("order", order_id)
    if order.order_type in STOP_TYPES:
        return PendingOrder(order, source, order.trigger_price, falls=not order.is_buy)
    return PendingOrder(order, source)


def in_order_book(orders: Iterable[OrderStatus]) -> Iterator[PendingOrder]:
    live = {row.order_id: row for row in orders if row.is_live}
    for row in live.values():
        entry = live.get(row.parent_order_id) if row.is_cover_stop else None
        is_for_later = entry and not entry.filled_quantity
        if row.is_awaiting_trigger and not is_for_later:
            yield as_order(row.unfilled, row.order_id)
        else:
            yield PendingOrder(row.unfilled, Source("order", row.order_id))


def in_gtt(gtt: Gtt, gtt_id: str, last_price: Decimal | None = None) -> tuple[PendingOrder, ...]:
    """`last_price` tells the direction of one that doesn't record the price that it was set at."""
    directions = gtt.falls(gtt.last_price or last_price) if len(gtt.legs) == 1 else (True, False)
    return tuple(
        PendingOrder(leg.order, Source("gtt", gtt_id), leg.trigger, falls)
        for leg, falls in zip(gtt.legs, directions, strict=False)
    )


def in_alert(alert: Alert, uuid: str) -> tuple[PendingOrder, ...]:
    """Only an order on the very instrument whose price is watched has a trigger."""
    condition, source = alert.condition, Source("alert", uuid)
    level = condition.right if isinstance(condition.right, Decimal) else None
    watched = security_key(condition.left.tradingsymbol)
    falls = {"<": True, ">": False}.get(condition.operator[:1])
    return tuple(
        PendingOrder(order, source, level, falls)
        if condition.left.attribute == LAST_PRICE and security_key(order.tradingsymbol) == watched
        else PendingOrder(order, source)
        for order in alert.orders
    )


def most_that_can_fill(pending: Iterable[PendingOrder]) -> int:
    """Their total quantity, with a two-leg GTT counted once, since only one leg fires."""
    total, gtts = 0, dict[Source, int]()
    for each in pending:
        if each.source.kind == "gtt":
            gtts[each.source] = max(gtts.get(each.source, 0), each.order.quantity)
        else:
            total += each.order.quantity
    return total + sum(gtts.values())
