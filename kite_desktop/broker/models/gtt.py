"""A GTT as a value: orders that Kite places when the price reaches their triggers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from kite_desktop.broker.models.order import Order, as_price
from kite_desktop.broker.writes import Fields, Write
from kite_desktop.finance.rupees import exact, json_number


@dataclass(frozen=True)
class GttLeg:
    trigger: Decimal
    order: Order


@dataclass(frozen=True)
class Gtt:
    type: str  # single or two-leg; Kite also has trailing types, which we don't write
    legs: tuple[GttLeg, ...]  # lower trigger first
    last_price: Decimal | None  # decides which way a single trigger fires

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        condition = row["condition"]
        legs = tuple(
            GttLeg(round(exact(trigger), 4), Order.from_row({**condition, **order}))
            for trigger, order in zip(condition["trigger_values"], row["orders"], strict=False)
        )
        if not legs:
            raise ValueError("a GTT with no orders")
        is_trailing = any(condition.get("trailing_points") or ()) and "trailing" not in row["type"]
        kind = f"trailing-{row['type']}" if is_trailing else row["type"]
        return cls(kind, legs, as_price(condition.get("last_price")))

    @classmethod
    def from_write(cls, write: Write) -> Self:
        row = {name: text if name == "type" else json.loads(text) for name, text in write.fields}
        return cls.from_row(row)

    @property
    def orders(self) -> tuple[Order, ...]:
        return tuple(leg.order for leg in self.legs)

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
        start = last_price or self.last_price
        return tuple(leg.trigger < start if start else None for leg in self.legs)

    def is_passed_at(self, last_price: Decimal) -> bool:
        is_on_a_trigger = any(leg.trigger == last_price for leg in self.legs)
        return is_on_a_trigger or self.falls(last_price) != self.falls()

    @property
    def has_stop(self) -> bool:
        return any(
            falls != leg.order.is_buy for leg, falls in zip(self.legs, self.falls(), strict=True)
        )

    def has_terms_of(self, other: "Gtt") -> bool:
        return (self.type, self.legs) == (other.type, other.legs)
