"""A GTT: orders that Kite places when the price reaches their triggers."""

import json
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Self

from pydantic import AliasPath, BeforeValidator, Field

from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.row import Frozen, KiteRow, Price, Timestamp, without_nulls
from kite_desktop.broker.writes import Fields, Write
from kite_desktop.finance.rupees import json_number


@dataclass(frozen=True)
class GttLeg:
    trigger: Decimal
    order: Order


@dataclass(frozen=True)
class Gtt:
    """A GTT's terms."""

    type: str  # single or two-leg; Kite also has trailing types, which we don't write
    legs: tuple[GttLeg, ...]  # lower trigger first
    last_price: Decimal | None  # decides which way a single trigger fires

    @classmethod
    def from_write(cls, write: Write) -> Self:
        row = {name: text if name == "type" else json.loads(text) for name, text in write.fields}
        terms = _Terms.model_validate(row)
        return cls(terms.type, terms.legs, terms.condition.last_price)

    @property
    def orders(self) -> tuple[Order, ...]:
        return tuple(leg.order for leg in self.legs)

    @property
    def is_trailing(self) -> bool:
        return self.type.startswith("trailing")

    @property
    def can_be_rewritten(self) -> bool:
        """Whether `fields` says all that there is to it. Kite replaces a modified GTT whole."""
        kinds = {(it.transaction_type, it.product, it.order_type) for it in self.orders}
        is_plain = self.type in ("single", "two-leg") and self.orders[0].order_type == "LIMIT"
        return is_plain and len(kinds) == 1

    def for_at_most(self, quantity: int) -> Self:
        legs = tuple(
            replace(leg, order=replace(leg.order, quantity=min(leg.order.quantity, quantity)))
            for leg in self.legs
        )
        return replace(self, legs=legs)

    @property
    def fields(self) -> Fields:
        first = self.legs[0].order
        instrument: dict[str, object] = {
            "exchange": first.exchange,
            "tradingsymbol": first.tradingsymbol,
        }
        condition = instrument | {
            "trigger_values": [json_number(leg.trigger) for leg in self.legs],
            "last_price": self.last_price and json_number(self.last_price),
        }
        orders = [
            instrument
            | {
                "transaction_type": order.transaction_type,
                "quantity": order.quantity,
                "order_type": order.order_type,
                "product": order.product,
                "price": json_number(order.price or Decimal(0)),
            }
            for order in self.orders
        ]
        return (
            ("condition", json.dumps(condition)),
            ("orders", json.dumps(orders)),
            ("type", self.type),
        )

    def falls(self, last_price: Decimal | None = None) -> tuple[bool | None, ...]:
        """For each leg, whether the price must fall, not rise, to reach it. None is unknown."""
        if self.is_trailing and len(self.legs) == 1:  # it can move past the price it was set at
            return (not self.orders[0].is_buy,)
        start = last_price or self.last_price
        if len(self.legs) == 2 and (self.is_trailing or not start):
            return True, False
        return tuple(leg.trigger < start if start else None for leg in self.legs)

    def is_passed_at(self, last_price: Decimal) -> bool:
        is_on_a_trigger = any(leg.trigger == last_price for leg in self.legs)
        return is_on_a_trigger or self.falls(last_price) != self.falls()

    def has_terms_of(self, other: "Gtt") -> bool:
        return (self.type, self.legs) == (other.type, other.legs)


class _Condition(Frozen):
    exchange: str
    tradingsymbol: str
    trigger_values: tuple[Annotated[Decimal, Field(gt=0, lt=10**12)], ...] = Field(min_length=1)
    last_price: Price = None
    trailing_points: tuple[Price, ...] | None = None


class GttOrder(Frozen):
    """One of a GTT's orders, with what became of it if the GTT has fired."""

    transaction_type: str
    quantity: int
    product: str
    order_type: str
    price: Price = None
    result: str | None = Field(None, validation_alias=AliasPath("result", "order_result", "status"))
    order_id: str | None = Field(
        None, validation_alias=AliasPath("result", "order_result", "order_id")
    )
    rejection_reason: str | None = Field(
        None, validation_alias=AliasPath("result", "order_result", "rejection_reason")
    )


class _Terms(Frozen):
    type: str
    condition: _Condition
    orders: tuple[Annotated[GttOrder, BeforeValidator(without_nulls)], ...] = Field(min_length=1)

    @property
    def legs(self) -> tuple[GttLeg, ...]:
        where = self.condition.exchange, self.condition.tradingsymbol
        return tuple(
            GttLeg(
                round(trigger, 4),
                Order(
                    *where,
                    it.transaction_type,
                    it.quantity,
                    it.product,
                    it.order_type,
                    price=it.price,
                ),
            )
            for trigger, it in zip(self.condition.trigger_values, self.orders, strict=False)
        )


class StoredGtt(KiteRow, _Terms):
    """A GTT as Kite lists it."""

    id: int
    status: str
    created_at: Timestamp = None
    updated_at: Timestamp = None
    rejection_reason: str | None = Field(
        None, validation_alias=AliasPath("meta", "rejection_reason")
    )

    @property
    def is_active(self) -> bool:
        return self.status == "active"

    @property
    def instrument_id(self) -> str:
        return f"{self.condition.exchange}:{self.condition.tradingsymbol}"

    @cached_property
    def gtt(self) -> Gtt:
        is_unmarked = any(self.condition.trailing_points or ()) and "trailing" not in self.type
        kind = f"trailing-{self.type}" if is_unmarked else self.type
        return Gtt(kind, self.legs, self.condition.last_price)
