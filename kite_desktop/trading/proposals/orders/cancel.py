"""Cancelling an order."""

from dataclasses import dataclass
from typing import Any, Self

from kite_desktop.base import advice
from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.broker.models.receipts import OrderReceipt
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.writes import Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.pending import PendingOrder, Source
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.action import Action, Finding
from kite_desktop.trading.proposals.kite_lists import KiteLists
from kite_desktop.trading.proposals.orders.latest import as_pending, latest_section
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Review, Section


@dataclass(frozen=True)
class CancelOrder(Action):
    operation = "cancel_order"
    part = Part.ORDERS
    lane = Lane.ORDERS
    allowed_while_paused = True
    kite_page = "order book"

    order_id: str
    variety: str
    latest: OrderStatus | None = None  # None if Kite could not show it, which must not stop this
    instrument: Instrument | None = None

    @classmethod
    def of(cls, row: OrderStatus, lookup: InstrumentLookup) -> Self:
        return cls(row.order_id, row.variety, row, lookup.find(row.exchange, row.tradingsymbol))

    @property
    def write(self) -> Write:
        parent = self.latest.parent_order_id if self.latest else None
        path = f"/orders/{self.variety}/{self.order_id}"
        return Write("DELETE", path, as_fields(parent_order_id=parent or None))

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        # Cancelling a cover order's stop leaves nothing unprotected: it exits the position.
        return as_pending(self.latest) if self.latest and not self.latest.is_cover_stop else ()

    @property
    def targets(self) -> frozenset[Source]:
        return frozenset({Source("order", self.order_id)})

    def review(self) -> Review:
        named = as_fields(order_id=self.order_id, variety=self.variety) + self.write.fields
        request = Section("", wording.field_lines(named, self.instrument))
        if not (latest := self.latest):
            return Review(
                headline=f"Cancel order {self.order_id}",
                subject="Kite could not show this order just now.",
                tone="remove",
                sections=(request,),
                warnings=("Its terms are unknown, so it may be a stop-loss.",),
            )
        order, warnings = latest.order, []
        headline = f"Cancel order: {wording.action(order)}"
        if latest.is_cover_stop:
            headline = f"Exit position: {wording.action(latest.unfilled)} at market"
            warnings = ["Cancelling a cover order's stop exits its position at the market price."]
        if filled := latest.filled_quantity:
            warnings.append(f"{grouped(filled)} of {grouped(order.quantity)} have filled and stay.")
        kind = as_fields(order_type=order.order_type, trigger_price=order.trigger_price)
        return Review(
            headline=headline,
            subject=wording.contract(order, self.instrument),
            tone=wording.tone(order) if latest.is_cover_stop else "remove",
            sections=(request, latest_section(latest, *wording.field_lines(kind, self.instrument))),
            warnings=tuple(warnings),
        )

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        return OrderReceipt.model_validate(reply).model_dump()

    @classmethod
    def note(cls, attempt: Attempt) -> str:
        if _exits_cover_order(attempt.write):
            exits = "This exits the cover order's position at market."
            return f"{exits} {advice.NOT_YET_FILLED.for_assistant}"
        return "Kite accepted the cancellation. Anything that filled before it stays filled."

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        order_id = attempt.write.target
        row = next((row for row in await lists.orders() if row.order_id == order_id), None)
        if not row or row.is_live:
            return Finding()
        has_exited = _exits_cover_order(attempt.write) and row.phase is Phase.FILLED
        if has_exited or row.phase is Phase.CANCELLED:
            return Finding(({"order_id": order_id},))
        return Finding(too_late=f"The order was not cancelled: it is {row.status}.")

    @classmethod
    def is_done(cls, attempt: Attempt) -> bool:
        # Until the order book shows that it has ended, the order can still fill.
        return attempt.state == "accepted" and not attempt.has_live_orders


def _exits_cover_order(write: Write) -> bool:
    return "/co/" in write.path and bool(write.get("parent_order_id"))
