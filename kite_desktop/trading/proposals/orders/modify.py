"""Modifying an order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from kite_desktop.accounts.account import Account
from kite_desktop.base import advice
from kite_desktop.base.text import plain
from kite_desktop.broker.models.order import CASH_EXCHANGES, MARKET_TYPES, STOP_TYPES, Order
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.receipts import OrderReceipt
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.writes import Fields, Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.portfolio.pending import PendingOrder, as_order
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.action import Action, Finding
from kite_desktop.trading.proposals.kite_lists import KiteLists
from kite_desktop.trading.proposals.orders.latest import (
    as_pending,
    latest_section,
    read_history,
    terms,
)
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Review, Section


@dataclass(frozen=True)
class ModifyOrder(Action):
    operation = "modify_order"
    part = Part.ORDERS
    lane = Lane.ORDERS
    kite_page = "order book"

    latest: OrderStatus
    instrument: Instrument | None
    fields: Fields
    warnings: tuple[str, ...] = ()

    @cached_property
    def order(self) -> Order:
        """The whole order as it would then be."""
        held = as_fields(
            exchange=self.latest.exchange,
            tradingsymbol=self.latest.tradingsymbol,
            transaction_type=self.latest.transaction_type,
            product=self.latest.product,
            quantity=self.latest.quantity,
        )
        return Order.from_fields(held + self.fields)

    @property
    def write(self) -> Write:
        return Write("PUT", f"/orders/{self.latest.variety}/{self.latest.order_id}", self.fields)

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        return self._left_after(self.latest)

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        return as_pending(self.latest)

    @property
    def quantity(self) -> int:
        return self.order.quantity

    def adds_at(self, snapshot: Snapshot) -> tuple[PendingOrder, ...]:
        return self._left_after(snapshot.order(self.latest.order_id) or self.latest)

    def review(self) -> Review:
        changes = wording.field_lines(self.fields, self.instrument, before=terms(self.latest))
        others = (f"{it.label.lower()} {it}" for it in changes if it.was)
        change = ", ".join(_main_changes(self.latest.order, self.order) or others)
        return Review(
            headline=f"Change {self.order.tradingsymbol} order: {change or 'reprice at market'}",
            subject=wording.contract(self.order, self.instrument),
            tone="change",
            sections=(Section("", changes), latest_section(self.latest)),
            warnings=self.warnings,
        )

    def shrunk_to(self, quantity: int) -> "ModifyOrder | None":
        if self.latest.filled_quantity or self.latest.variety in ("co", "iceberg"):
            return None
        rest = tuple(field for field in self.fields if field[0] != "quantity")
        return replace(self, fields=as_fields(quantity=quantity) + rest)

    async def reread(self, account: Account, attempt: Attempt) -> None:
        history = await read_history(account, self.latest.order_id)
        now = history[-1] if history else None
        if not (now and now.is_live):
            raise _changed(f"is now {plain(now.status) if now else 'gone'}")
        if _terms_in_history(now) != _terms_in_history(self.latest):
            raise _changed("has been modified elsewhere")
        if self.write.get("quantity") and now.filled_quantity:
            raise _changed("has started to fill")
        attempt.history_length = len(history)

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        return OrderReceipt.model_validate(reply).model_dump()

    @classmethod
    def note(cls, attempt: Attempt) -> str:
        return advice.NOT_YET_FILLED.for_assistant

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        order_id = attempt.write.target
        if not any(row.order_id == order_id for row in await lists.orders()):
            return Finding()
        history = await lists.kite.order_history(order_id)
        since = history.rows[attempt.history_length :]
        sent = _without_what_history_lacks(dict(attempt.write.fields))
        if sent["order_type"] in MARKET_TYPES:
            del sent["order_type"]  # it reads back as a limit
        was_modified = any("MODIF" in row.status for row in since)
        has_terms = any(sent.items() <= terms(row).items() for row in since)
        return Finding(({"order_id": order_id},) if was_modified and has_terms else ())

    @classmethod
    def is_done(cls, attempt: Attempt) -> bool:
        wanted = attempt.write.get("quantity")
        is_shown = all(wanted in (None, str(it.quantity)) for it in attempt.orders.values())
        return attempt.state == "accepted" and is_shown

    def _left_after(self, row: OrderStatus) -> tuple[PendingOrder, ...]:
        left = self.order.quantity - (row.filled_quantity or 0) + self.latest.in_later_legs
        return (as_order(replace(self.order, quantity=max(left, 0)), self.latest.order_id),)


def _main_changes(old: Order, new: Order) -> list[str]:
    """Such as "10 → 60 shares" and "₹1,450.00 → ₹1,460.00"."""
    changes = []
    if new.quantity != old.quantity:
        unit = " shares" if old.exchange in CASH_EXCHANGES else ""
        changes.append(f"{grouped(old.quantity)} → {grouped(new.quantity)}{unit}")
    if new.limit != old.limit:
        changes.append(" → ".join(price(it.limit) if it.limit else "market" for it in (old, new)))
    triggers = [it.trigger_price if it.order_type in STOP_TYPES else None for it in (old, new)]
    if triggers[0] != triggers[1]:
        changes.append("trigger " + " → ".join(price(it) if it else "none" for it in triggers))
    return changes


def _terms_in_history(row: OrderStatus) -> dict[str, str]:
    return _without_what_history_lacks(terms(row))


def _without_what_history_lacks(fields: dict[str, str]) -> dict[str, str]:
    return {k: v for k, v in fields.items() if k not in ("market_protection", "validity_ttl")}


def _changed(what: str) -> ApprovalFailed:
    return ApprovalFailed("parameters_changed", f"Since it was shown, the order {what}.")
