"""Modifying and cancelling an order, both of which start from its latest history entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import (
    Arguments,
    Count,
    CountOrZero,
    Identifier,
    Number,
    PriceOrZero,
)
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.broker.models.order import CASH_EXCHANGES, ENDED, LIMIT_TYPES, STOP_TYPES, Order
from kite_desktop.broker.models.row import as_price
from kite_desktop.broker.writes import Fields, Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.base import Action
from kite_desktop.trading.proposals.orders.latest import latest_section, read_latest, terms
from kite_desktop.trading.proposals.orders.place import (
    OrderType,
    Validity,
    Variety,
    market_protection,
)
from kite_desktop.trading.proposals.orders.rules import check_modification
from kite_desktop.trading.proposals.validation import Validator
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Review, Section


class CancelRequest(Arguments):
    order_id: Identifier
    variety: Variety | None = None


class ModifyRequest(CancelRequest):
    quantity: Count | None = None
    order_type: OrderType | None = None
    price: PriceOrZero | None = None
    trigger_price: PriceOrZero | None = None
    validity: Validity | None = None
    validity_ttl: Count | None = None
    disclosed_quantity: CountOrZero | None = None
    market_protection: Number | None = None


@dataclass(frozen=True)
class _Amendment(Action):
    latest: Mapping[str, Any]
    instrument: Instrument | None

    @property
    def _path(self) -> str:
        return f"/orders/{self.latest['variety']}/{self.latest['order_id']}"

    @property
    def _current(self) -> Order:
        return Order.from_row(self.latest)


@dataclass(frozen=True)
class ModifyOrder(_Amendment):
    operation = "modify_order"

    fields: Fields
    warnings: tuple[str, ...]

    @property
    def write(self) -> Write:
        return Write("PUT", self._path, self.fields)

    @property
    def orders(self) -> tuple[Order, ...]:
        return (Order.unfilled({**self.latest, **dict(self.fields)}),)

    @property
    def replaces(self) -> tuple[Order, ...]:
        return (Order.unfilled(self.latest),)

    @property
    def confirmation(self) -> tuple[str, int]:
        return "quantity", int(self.write.get("quantity") or self._current.quantity)

    def review(self) -> Review:
        order = self._current
        loses_stop = order.order_type in STOP_TYPES and self.orders[0].order_type not in STOP_TYPES
        changes = wording.field_lines(self.fields, self.instrument, before=terms(self.latest))
        return Review(
            headline=f"Change {order.tradingsymbol} order: {self._change_in_words()}",
            subject=wording.contract(order, self.instrument),
            tone="change",
            sections=(Section("", changes), latest_section(self.latest)),
            warnings=self.warnings + (wording.STOP_REMOVED,) * loses_stop,
        )

    def _change_in_words(self) -> str:
        """Such as "10 → 60 shares, ₹1,450.00 → ₹1,460.00"."""
        old, new = self._current, Order.from_row({**self.latest, **dict(self.fields)})
        changes = []
        if new.quantity != old.quantity:
            unit = " shares" if old.exchange in CASH_EXCHANGES else ""
            changes.append(f"{grouped(old.quantity)} → {grouped(new.quantity)}{unit}")
        if new.limit != old.limit:
            changes.append(
                " → ".join(price(it.limit) if it.limit else "market" for it in (old, new))
            )
        stops = [it.trigger_price if it.order_type in STOP_TYPES else None for it in (old, new)]
        if stops[0] != stops[1]:
            changes.append("trigger " + " → ".join(price(it) if it else "none" for it in stops))
        lines = wording.field_lines(self.fields, self.instrument, before=terms(self.latest))
        return ", ".join(changes or (f"{it.label.lower()} {it}" for it in lines if it.was))

    async def recheck(self, account: Account) -> list[str]:
        history = await account.kite.order_history(self.latest["order_id"])
        now = history[-1] if history else None
        if not now or now["status"] in ENDED:
            raise _changed(f"is now {plain(now['status']) if now else 'gone'}")
        if terms(now) != terms(self.latest):
            raise _changed("has been modified elsewhere")
        if self.write.get("quantity") and now.get("filled_quantity"):
            raise _changed("has started to fill")
        return [str(position) for position in range(len(history))]


@dataclass(frozen=True)
class CancelOrder(_Amendment):
    operation = "cancel_order"

    @property
    def write(self) -> Write:
        parent = self.latest.get("parent_order_id") or None
        return Write("DELETE", self._path, as_fields(parent_order_id=parent))

    @property
    def _exits_cover_order(self) -> bool:
        return self.latest["variety"] == "co" and bool(self.latest.get("parent_order_id"))

    def review(self) -> Review:
        order = self._current
        if self._exits_cover_order:
            headline = f"Exit position: {wording.action(Order.unfilled(self.latest))} at market"
            warnings = ["Cancelling a cover order's stop exits its position at the market price."]
        else:
            headline = f"Cancel order: {wording.action(order)}"
            warnings = [wording.STOP_REMOVED] * (order.order_type in STOP_TYPES)
        if filled := self.latest.get("filled_quantity"):
            warnings.append(f"{grouped(filled)} of {grouped(order.quantity)} have filled and stay.")
        named = as_fields(order_id=self.latest["order_id"], variety=order.variety)
        kind = as_fields(order_type=order.order_type, trigger_price=order.trigger_price)
        return Review(
            headline=headline,
            subject=wording.contract(order, self.instrument),
            tone=wording.tone(order) if self._exits_cover_order else "remove",
            sections=(
                Section("", wording.field_lines(named + self.write.fields, self.instrument)),
                latest_section(self.latest, *wording.field_lines(kind, self.instrument)),
            ),
            warnings=tuple(warnings),
        )


async def propose_cancellation(account: Account, request: CancelRequest) -> CancelOrder:
    latest = await read_latest(account, request.order_id, request.variety)
    listings = account.catalog.lookup()  # a cancellation never waits for a download
    return CancelOrder(latest, listings.find(latest["exchange"], latest["tradingsymbol"]))


async def propose_modification(account: Account, request: ModifyRequest) -> ModifyOrder:
    if not request.model_fields_set - {"order_id", "variety"}:
        names = [
            name for name in ModifyRequest.model_fields if name not in CancelRequest.model_fields
        ]
        raise InvalidInput(f"Invalid arguments: give at least one of {', '.join(names)}.")
    latest = await read_latest(account, request.order_id, request.variety)
    validator = Validator(await account.catalog.lookup_when_ready())
    instrument = validator.listed(latest["exchange"], latest["tradingsymbol"])
    order = Order.from_row(latest)

    # The type goes with its prices, as Kite advises. The quantity goes only if it changes.
    order_type = request.order_type or order.order_type
    price = request.price or (order.price if order_type in LIMIT_TYPES else None)
    trigger = request.trigger_price or (order.trigger_price if order_type in STOP_TYPES else None)
    quantity = request.quantity if request.quantity != order.quantity else None
    protection = request.market_protection
    if protection is None:
        protection = as_price(latest.get("market_protection"))

    validator.ticks("price", request.price, instrument)
    validator.ticks("trigger_price", request.trigger_price, instrument)
    validator.lots("quantity", quantity, instrument)
    validator.require(
        not (quantity and latest.get("filled_quantity")),
        "quantity: the order is partly filled, and Kite doesn't say whether a new quantity counts "
        "the fills; cancel it and place another",
    )
    validator.require(
        not (quantity and order.variety in ("co", "iceberg")),
        f"quantity: Kite can't change it for variety {order.variety}; cancel it and place another",
    )

    fields = as_fields(
        quantity=quantity,
        order_type=order_type,
        price=price,
        trigger_price=trigger,
        market_protection=market_protection(validator, order_type, protection),
        validity=request.validity,
        validity_ttl=request.validity_ttl,
        disclosed_quantity=request.disclosed_quantity,
        order_id=latest["order_id"],
        parent_order_id=latest.get("parent_order_id") or None,
        variety=order.variety,
    )
    check_modification(validator, latest, fields, instrument)
    validator.require(set(fields) - terms(latest).items(), "the order already has those terms")
    return ModifyOrder(latest, instrument, fields, validator.finish())


def _changed(what: str) -> ApprovalFailed:
    return ApprovalFailed("parameters_changed", f"Since it was shown, the order {what}.")
