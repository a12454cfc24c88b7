"""An order's terms, as far as they bear on money: proposed, resting, or waiting on a trigger."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from kite_desktop.broker.models.row import as_price
from kite_desktop.broker.writes import Fields

CASH_EXCHANGES = frozenset({"NSE", "BSE"})
DELIVERY_PRODUCTS = ("CNC", "MTF")
LIMIT_TYPES = frozenset({"LIMIT", "SL"})
MARKET_TYPES = frozenset({"MARKET", "SL-M"})
STOP_TYPES = frozenset({"SL", "SL-M"})


@dataclass(frozen=True)
class Order:
    exchange: str
    tradingsymbol: str
    transaction_type: str
    quantity: int
    product: str
    order_type: str
    variety: str = "regular"
    price: Decimal | None = None
    trigger_price: Decimal | None = None
    tag: str | None = None

    @classmethod
    def from_fields(cls, fields: Fields | Mapping[str, Any]) -> Self:
        """From a write of our own. Kite's rows are parsed by `OrderStatus`."""
        row = dict(fields)
        return cls(
            exchange=row["exchange"],
            tradingsymbol=row["tradingsymbol"],
            transaction_type=row["transaction_type"],
            quantity=int(row["quantity"]),
            product=row["product"],
            order_type=row["order_type"],
            variety=row.get("variety") or "regular",
            price=as_price(row.get("price")),
            trigger_price=as_price(row.get("trigger_price")),
            tag=row.get("tag"),
        )

    @property
    def instrument_id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"

    @property
    def is_buy(self) -> bool:
        return self.transaction_type == "BUY"

    @property
    def signed_quantity(self) -> int:
        return self.quantity if self.is_buy else -self.quantity

    @property
    def limit(self) -> Decimal | None:
        return self.price if self.order_type in LIMIT_TYPES else None

    @property
    def is_delivery(self) -> bool:
        return self.product in DELIVERY_PRODUCTS

    @property
    def buys_for_delivery(self) -> bool:
        """Such an order can close nothing and uncover nothing, whatever is held."""
        return self.is_buy and self.is_delivery

    @property
    def opens_cover(self) -> bool:
        """A cover order's first leg, whose stop would undo any exit that it made."""
        return self.variety == "co" and self.order_type not in STOP_TYPES


def new_tag() -> str:
    return f"kd{secrets.token_hex(8)}"


def is_our_tag(tag: str | None) -> bool:
    """Whether it is unique. Callers may not choose a tag of this form."""
    return bool(tag and re.fullmatch(r"kd[0-9a-f]{16}", tag))
