"""What an order does to an account, worked out without any of the product's code."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple


class Slot(NamedTuple):
    """An instrument under one product. The options and the future share an expiry."""

    instrument: str
    product: str
    lot: int

    def __repr__(self):
        return self.symbol

    @property
    def symbol(self):
        return self.instrument.partition(":")[2]

    @property
    def is_derivative(self):
        return self.product == "NRML"

    @property
    def is_option(self):
        return self.is_derivative and self.instrument.endswith(("CE", "PE"))

    @property
    def is_put(self):
        return self.is_option and self.instrument.endswith("PE")


class Order(NamedTuple):
    slot: Slot
    quantity: int  # yet to fill; negative to sell
    kind: str  # market, limit, stop or gtt
    id: str | None = None  # Kite's, if it is there or changes one that is


class Shorts(NamedTuple):
    """Those that one move would hurt."""

    naked: int
    covered: int


@dataclass(frozen=True)
class Book:
    held: Counter
    waiting: tuple[Order, ...]
    fired: frozenset[str] = frozenset()  # the ids of orders that began as a stop or a GTT

    @classmethod
    def at(cls, kite, slots):
        slots = {(slot.instrument, slot.product): slot for slot in slots}
        held, account = Counter(), kite.account
        for position in account.positions:
            held[slots[position.instrument_id, position.product]] += position.quantity
        for share, holding in account.holdings.items():
            held[slots[share, "CNC"]] += holding.quantity + holding.sold
        waiting = [
            Order(
                slots[it.ticket.instrument_id, it.ticket.product],
                it.ticket.sign * it.pending,
                "stop" if it.ticket.order_type.startswith("SL") else "limit",
                it.id,
            )
            for it in account.live_orders()
        ]
        for gtt in account.gtts.values():
            if gtt["status"] == "active":
                row = gtt["orders"][0]
                slot = slots[f"{row['exchange']}:{row['tradingsymbol']}", row["product"]]
                sign = 1 if row["transaction_type"] == "BUY" else -1
                waiting.append(Order(slot, sign * row["quantity"], "gtt", str(gtt["id"])))
        results = (row.get("result") for gtt in account.gtts.values() for row in gtt["orders"])
        fired = frozenset(it["order_result"].get("order_id") for it in results if it)
        triggered = {it.id for it in account.live_orders() if it.ticket.trigger_price}
        return cls(held, tuple(waiting), fired | triggered)

    def find(self, id):
        return next((it for it in self.waiting if it.id == id), None)

    def without(self, *ids):
        return replace(
            self, waiting=tuple(it for it in self.waiting if not it.id or it.id not in ids)
        )

    def with_waiting(self, *orders):
        return replace(self, waiting=self.waiting + orders)

    def after(self, order):
        """A stop is left waiting, and anything else is taken to fill."""
        book = self.without(order.id)
        if order.kind in ("stop", "gtt"):
            return book.with_waiting(order)
        held = book.held.copy()
        held[order.slot] += order.quantity
        return replace(book, held=held)

    def on_side(self, slot, side, *kinds):
        return [
            it
            for it in self.waiting
            if it.slot == slot and it.quantity * side > 0 and (not kinds or it.kind in kinds)
        ]

    def opens(self, order, *, counting_gtts=True):
        """How much of it is new exposure, if every other order on its side fills first."""
        slot, side = order.slot, sign(order.quantity)
        is_sale_of_shares = slot.product == "CNC" and order.kind != "gtt"  # Kite refuses a second
        kinds = ["market", "limit", "stop"]
        kinds += ["gtt"] * (counting_gtts and order.kind != "market" and not is_sale_of_shares)
        others = total(self.without(order.id).on_side(slot, side, *kinds))
        return max(abs(order.quantity) - max(-side * self.held[slot] - others, 0), 0)

    def is_cover(self, order):
        """Whether it buys options, all of which go to cover a short that has none."""
        if not (order.slot.is_option and order.quantity > 0 and order.kind in ("market", "limit")):
            return False
        held, move = replace(self, waiting=()), -1 if order.slot.is_put else 1
        return held.shorts(move).naked - held.after(order).shorts(move).naked >= order.quantity

    def endangers(self, order):
        """The move, up (1) or down (-1), against which it adds a short or takes cover away."""
        slot = order.slot
        if not slot.is_derivative:
            return None
        if order.quantity < 0:
            return -1 if slot.is_put else 1
        return -1 if not slot.is_option and self.held[slot] < 0 else None

    def shorts(self, move):
        """At worst: every sale in the order book fills, and no purchase that would be cover."""
        short = cover = 0
        for slot in {*self.held, *(it.slot for it in self.waiting)}:
            if not slot.is_derivative:
                continue
            sales, purchases = (
                total(self.on_side(slot, side, "market", "limit", "stop")) for side in (-1, 1)
            )
            if slot.is_put == (move < 0):
                short += max(sales - self.held[slot], 0)
                cover += max(self.held[slot] - sales, 0)
            elif not slot.is_option:
                cover += max(-self.held[slot] - purchases, 0)
        return Shorts(max(short - cover, 0), min(short, cover))

    def unprotected(self, slot):
        stops = self.on_side(slot, -sign(self.held[slot]), "stop", "gtt")
        return max(abs(self.held[slot]) - total(stops), 0)


def sign(number):
    return (number > 0) - (number < 0)


def total(orders):
    return sum(abs(it.quantity) for it in orders)
