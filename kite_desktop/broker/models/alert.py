"""An alert as a value: a condition, and for the order-placing kind a basket of orders."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from kite_desktop.broker.models.order import Order, as_price
from kite_desktop.broker.writes import Fields, as_fields
from kite_desktop.finance.rupees import exact, grouped, json_number

_OPERATORS = {"<": "below", "<=": "at or below", ">": "above", ">=": "at or above", "==": "exactly"}
_SIDE_FIELDS = ("exchange", "tradingsymbol", "attribute")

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


@dataclass(frozen=True)
class Alert:
    fields: Fields  # name, type and condition, as Kite's form takes them
    items: tuple[Fields, ...] = ()

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """From one of Kite's rows, or from a write's fields."""
        names = ["name", "type", *(f"lhs_{each}" for each in _SIDE_FIELDS), "operator", "rhs_type"]
        if row["rhs_type"] == "constant":
            right = as_fields(rhs_constant=round(exact(row["rhs_constant"]), 6))
        else:
            right = as_fields(**{f"rhs_{each}": row[f"rhs_{each}"] for each in _SIDE_FIELDS})
        basket = row.get("basket") or {}
        items = (json.loads(basket) if isinstance(basket, str) else basket).get("items") or ()
        return cls(
            as_fields(**{name: row[name] for name in names}) + right,
            tuple(item_fields(item) for item in items if item.get("type") != "delete"),
        )

    def __getitem__(self, name: str) -> str:
        return dict(self.fields)[name]

    @property
    def places_orders(self) -> bool:
        # Any kind that Kite adds later is presumed to.
        return self["type"] != "simple"

    @property
    def orders(self) -> tuple[Order, ...]:
        return (
            tuple(Order.from_row(dict(item)) for item in self.items) if self.places_orders else ()
        )

    def condition(self) -> str:
        """Such as "the price of NSE:INFY is at or above 1,600"."""
        is_constant = self["rhs_type"] == "constant"
        right = grouped(exact(self["rhs_constant"])) if is_constant else self._side("rhs")
        return (
            f"{self._side('lhs')} is {_OPERATORS.get(self['operator'], self['operator'])} {right}"
        )

    def _side(self, side: str) -> str:
        exchange, tradingsymbol, attribute = (self[f"{side}_{each}"] for each in _SIDE_FIELDS)
        measure = "price" if attribute == "LastTradedPrice" else attribute
        return f"the {measure} of {exchange}:{tradingsymbol}"
