"""An alert: a condition and, for the order-placing kind (ATO), a basket of orders."""

import json
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from pydantic import AliasPath, Field, model_validator

from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.row import Amount, Frozen, KiteRow, Timestamp, as_price
from kite_desktop.broker.writes import Fields, as_fields
from kite_desktop.finance.rupees import exact, grouped, json_number

LAST_PRICE = "LastTradedPrice"

_OPERATORS: dict[str, tuple[str, Callable[[Decimal, Decimal], bool]]] = {
    "<": ("below", operator.lt),
    "<=": ("at or below", operator.le),
    ">": ("above", operator.gt),
    ">=": ("at or above", operator.ge),
    "==": ("exactly", operator.eq),
}

# An item's parameters as Kite wants them when they don't apply.
_NEUTRAL_PARAMETERS: dict[str, Any] = {
    "validity_ttl": 0,
    "disclosed_quantity": 0,
    "price": 0,
    "trigger_price": 0,
    "squareoff": 0,
    "stoploss": 0,
    "trailing_stoploss": 0,
    "gtt": {"target": 0, "stoploss": 0},
    "tags": [],
}
_WORDS = ("exchange", "transaction_type", "product", "order_type", "validity", "variety")
_NUMBERS = (
    "quantity",
    "price",
    "trigger_price",
    "market_protection",
    "validity_ttl",
    "disclosed_quantity",
)


def item_fields(item: Mapping[str, Any]) -> Fields:
    """A basket item's order, in the form that a plain order's fields have."""
    row = {**item, **item["params"]}
    words = as_fields(
        tradingsymbol=row["tradingsymbol"], **{name: row.get(name) for name in _WORDS}
    )
    return words + as_fields(**{name: as_price(row.get(name)) for name in _NUMBERS})


def as_insertion(fields: Fields, weight: int) -> dict[str, Any]:
    values: dict[str, Any] = {
        name: json_number(exact(text)) if name in _NUMBERS else text for name, text in fields
    }
    instrument = {name: values.pop(name) for name in ("exchange", "tradingsymbol")}
    return {
        "type": "insert",
        **instrument,
        "weight": weight,
        "params": _NEUTRAL_PARAMETERS | values,
    }


class Operand(NamedTuple):
    """Something about an instrument that an alert watches."""

    exchange: str
    tradingsymbol: str
    attribute: str

    def __str__(self) -> str:
        measure = "price" if self.attribute == LAST_PRICE else self.attribute
        return f"the {measure} of {self.exchange}:{self.tradingsymbol}"

    @property
    def instrument_id(self) -> str:
        """As a quote is asked for. Alerts put every index on an exchange of their own."""
        is_bse_index = self.tradingsymbol.startswith(("SENSEX", "BANKEX", "BSE", "SNSX"))
        index_exchange = "BSE" if is_bse_index else "NSE"
        exchange = index_exchange if self.exchange == "INDICES" else self.exchange
        return f"{exchange}:{self.tradingsymbol}"

    def as_fields(self, side: str) -> Fields:
        return tuple((f"{side}_{name}", value) for name, value in self._asdict().items())


@dataclass(frozen=True)
class Condition:
    left: Operand
    operator: str
    right: Operand | Decimal

    def __str__(self) -> str:
        """Such as "the price of NSE:INFY is at or above 1,600"."""
        comparison = _OPERATORS[self.operator][0] if self.operator in _OPERATORS else self.operator
        right = grouped(self.right) if isinstance(self.right, Decimal) else self.right
        return f"{self.left} is {comparison} {right}"

    @property
    def operands(self) -> list[Operand]:
        return [side for side in (self.left, self.right) if isinstance(side, Operand)]

    def is_met(self, value_of: Callable[[Operand], Decimal | None]) -> bool | None:
        """None if that can't be told."""
        left = value_of(self.left)
        right = self.right if isinstance(self.right, Decimal) else value_of(self.right)
        if left is None or right is None or self.operator not in _OPERATORS:
            return None
        return _OPERATORS[self.operator][1](left, right)


@dataclass(frozen=True)
class Alert:
    """An alert's terms."""

    name: str
    type: str
    condition: Condition
    items: tuple[Fields, ...] = ()

    @classmethod
    def from_form(cls, form: Mapping[str, Any]) -> Self:
        """From a write's fields, or from one of Kite's rows that has been validated."""

        def operand(side: str) -> Operand:
            return Operand(*(form[f"{side}_{name}"] for name in Operand._fields))

        is_constant = form["rhs_type"] == "constant"
        right = round(exact(form["rhs_constant"]), 6) if is_constant else operand("rhs")
        basket = form.get("basket") or {}
        items = (json.loads(basket) if isinstance(basket, str) else basket).get("items") or ()
        return cls(
            form["name"],
            form["type"],
            Condition(operand("lhs"), form["operator"], right),
            tuple(item_fields(item) for item in items if item.get("type") != "delete"),
        )

    @property
    def fields(self) -> Fields:
        """All but the basket, as Kite's form takes it."""
        right = self.condition.right
        return (
            *as_fields(name=self.name, type=self.type),
            *self.condition.left.as_fields("lhs"),
            ("operator", self.condition.operator),
            *(
                as_fields(rhs_type="constant", rhs_constant=right)
                if isinstance(right, Decimal)
                else (("rhs_type", "instrument"), *right.as_fields("rhs"))
            ),
        )

    @property
    def places_orders(self) -> bool:
        # Any kind that Kite adds later is presumed to.
        return self.type != "simple"

    @property
    def orders(self) -> tuple[Order, ...]:
        return tuple(map(Order.from_fields, self.items)) if self.places_orders else ()


class _Parameters(Frozen):
    transaction_type: str
    quantity: int = Field(gt=0)
    product: str
    order_type: str
    gtt: dict[str, Any] | None = None


class _Item(Frozen):
    id: int
    exchange: str
    tradingsymbol: str
    params: _Parameters


class StoredAlert(KiteRow):
    """An alert as Kite lists it."""

    uuid: str
    status: str
    name: str
    type: str
    lhs_exchange: str
    lhs_tradingsymbol: str
    lhs_attribute: str
    operator: str
    rhs_type: Literal["constant", "instrument"]
    rhs_constant: Amount = None
    rhs_exchange: str = ""
    rhs_tradingsymbol: str = ""
    rhs_attribute: str = ""
    items: tuple[_Item, ...] | None = Field(None, validation_alias=AliasPath("basket", "items"))
    alert_count: int = 0  # how often it has fired
    created_at: Timestamp = None
    updated_at: Timestamp = None

    @model_validator(mode="after")
    def _has_a_right_side(self) -> Self:
        if self.rhs_constant is None and self.rhs_type == "constant":
            raise ValueError("no constant")
        return self

    @cached_property
    def alert(self) -> Alert:
        basket = self.raw["basket"] if self.items else None
        return Alert.from_form({**dict(self), "basket": basket})

    @property
    def attaches_gtts(self) -> bool:
        """Whether Kite sets up a target or a stop-loss once one of its orders fills."""
        return any(any((item.params.gtt or {}).values()) for item in self.items or ())


class AlertFiring(KiteRow):
    """A row of an alert's history."""

    created_at: Timestamp = None


class AlertReceipt(KiteRow):
    """What Kite says of an alert that it has just created or modified."""

    uuid: str
    alert_count: int = 0
