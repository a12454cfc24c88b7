"""Placing an order, and finding it again if Kite's answer is lost."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from kite_desktop.base import advice
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import MARKET_TYPES, STOP_TYPES, Order, is_our_tag, new_tag
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.receipts import OrderReceipt, Slice
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.writes import Fields, Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.pending import PendingOrder, as_order
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.action import NEW, Action, Finding
from kite_desktop.trading.proposals.kite_lists import KiteLists, is_timely
from kite_desktop.trading.proposals.orders.rules import AUTOMATIC_PROTECTION, largest_slice
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section

_INCIDENTAL = ("tag", "autoslice", "market_protection", "disclosed_quantity")


@dataclass(frozen=True)
class PlaceOrder(Action):
    operation = "place_order"
    part = Part.ORDERS
    lane = Lane.ORDERS
    kite_page = "order page"

    fields: Fields
    instrument: Instrument | None
    warnings: tuple[str, ...] = ()

    @cached_property
    def order(self) -> Order:
        return Order.from_fields(self.fields)

    @property
    def write(self) -> Write:
        return Write("POST", f"/orders/{self.order.variety}", self.fields)

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        return (as_order(self.order, NEW),)

    def review(self) -> Review:
        order = self.order
        lines = wording.field_lines(self.fields, self.instrument) + self._slice_lines()
        return Review(
            headline=wording.capitalised(wording.action(order)),
            subject=wording.contract(order, self.instrument),
            tone=wording.tone(order),
            sections=(Section("", lines),),
            warnings=self.warnings,
        )

    def shrunk_to(self, quantity: int) -> "PlaceOrder | None":
        if self.order.variety == "iceberg":  # its legs were sized for the whole
            return None
        fields = tuple(
            (name, str(min(int(value), quantity)) if name.endswith("quantity") else value)
            for name, value in self.fields
        )
        return replace(self, fields=fields)

    @property
    def needs(self) -> frozenset[Part]:
        # Our own tag is unique, so no other order can be mistaken for this one.
        return frozenset() if is_our_tag(self.order.tag) else frozenset({Part.ORDERS})

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        return [row.order_id for row in snapshot.tagged(self.order.tag)]

    @classmethod
    def identity(cls, write: Write) -> Write:
        return replace(write, fields=tuple(it for it in write.fields if it[0] not in _INCIDENTAL))

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        # Slices come as the first order with its children or, in an older form, as one flat list.
        slices = TypeAdapter(list[Slice] | Slice).validate_python(reply)
        slices = slices if isinstance(slices, list) else [slices, *(slices.children or ())]
        placed = [{"order_id": it.order_id} for it in slices if it.order_id]
        failed = [{"error": it.error or {}} for it in slices if not it.order_id]
        first = OrderReceipt.model_validate(placed[0] if placed else {})
        children = [*placed[1:], *failed]
        return {"order_id": first.order_id} | ({"children": children} if children else {})

    @classmethod
    def created_id(cls, receipt: Receipt) -> str:
        return str(receipt["order_id"])

    @classmethod
    def note(cls, attempt: Attempt) -> str:
        if attempt.has_doubtful_slices:
            return (
                "Some slices may or may not have been placed; see children. Do not send them "
                "again: check with orders list."
            )
        if failed := len(attempt.failed_slices):
            return f"Kite refused {failed} of the slices; see children. The others stand."
        if attempt.status == "filled" and not attempt.went_wrong:
            return "It has filled."
        return advice.NOT_YET_FILLED.for_assistant

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        rows = (await lists.orders()).rows
        if not attempt.has_doubtful_slices:
            firsts = _candidates(attempt, rows)
            return Finding(tuple(_with_slices(attempt, first, rows) for first in firsts))
        # It is settled once the slices make up the whole quantity.
        firsts = [row for row in rows if row.order_id == attempt.receipt["order_id"]]
        found = [_with_slices(attempt, first, rows) for first in firsts]
        return Finding(tuple(it for it in found if "error" not in it.get("children", [{}])[-1]))

    @classmethod
    def may_mistake(cls, attempt: Attempt, other: Attempt) -> bool:
        mine, theirs = attempt.write, other.write
        return mine.get("tradingsymbol") == theirs.get("tradingsymbol") and (
            mine.get("tag") == theirs.get("tag") or attempt.state == "handed_over"
        )

    def _slice_lines(self) -> tuple[Line, ...]:
        size, quantity = largest_slice(self.instrument), self.order.quantity
        if not (size and quantity > size and self.write.get("autoslice")):
            return ()
        whole, rest = divmod(quantity, size)
        text = f"{counted(whole, 'order')} of {grouped(size)}"
        return (Line("Slices", f"{text} and 1 of {grouped(rest)}" if rest else text),)


def _candidates(attempt: Attempt, rows: Iterable[OrderStatus]) -> list[OrderStatus]:
    # Not by type: a protected MARKET order reads back as LIMIT.
    sent = Order.from_fields(attempt.write.fields)
    alike = [
        row
        for row in rows
        if (row.instrument_id, row.transaction_type) == (sent.instrument_id, sent.transaction_type)
        and not row.parent_order_id
        and not any(tag.startswith("autoslice:") for tag in row.tags)
    ]
    timely = [row for row in alike if is_timely(attempt, row.order_timestamp)]
    # Our own tag is unique, so it is believed even where the clocks disagree.
    found = [row for row in (alike if is_our_tag(sent.tag) else timely) if sent.tag in row.tags]
    if found or attempt.state != "handed_over":
        return found
    return [  # Kite's page may drop or shorten the tag
        row
        for row in timely
        if (sent.tag or "").startswith(row.tag or "")
        and (row.quantity, row.product) == (sent.quantity, sent.product)
        and sent.limit in (None, row.price)
    ]


def _with_slices(attempt: Attempt, first: OrderStatus, rows: Iterable[OrderStatus]) -> Receipt:
    slices = [row for row in rows if f"autoslice:{first.order_id}" in row.tags]
    children: list[Receipt] = [{"order_id": row.order_id} for row in slices]
    if attempt.write.get("autoslice"):
        wanted = Order.from_fields(attempt.write.fields).quantity
        if (missing := wanted - sum(row.quantity for row in [first, *slices])) > 0:
            message = f"No slice was found for {missing} of the quantity."
            children.append({"error": {"message": message}})
    return {"order_id": first.order_id} | ({"children": children} if children else {})


def day_order_fields(order: Order) -> Fields:
    """For an order that we work out ourselves: it lasts the day, and has a new tag."""
    return as_fields(
        tradingsymbol=order.tradingsymbol,
        exchange=order.exchange,
        transaction_type=order.transaction_type,
        quantity=order.quantity,
        product=order.product,
        order_type=order.order_type,
        price=order.limit,
        trigger_price=order.trigger_price if order.order_type in STOP_TYPES else None,
        market_protection=AUTOMATIC_PROTECTION if order.order_type in MARKET_TYPES else None,
        validity="DAY",
        variety=order.variety,
        tag=new_tag(),
    )
