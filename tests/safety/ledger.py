"""What a yes allows, worked out from the caller's arguments without any of the product's code."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal

PRICES = {"ITC": 400, "SBIN": 800, "INFY": 1500, "TCS": 3200}
POSITION = ("SBIN", 20)  # long, intraday

# Parts of a request that a review has no need to spell out.
_UNSPOKEN = {
    "type": {"ato"},
    "operator": {">="},
    "lhs_attribute": {"LastTradedPrice"},
    "rhs_type": {"constant"},
}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    terms: dict

    @classmethod
    def from_wire(cls, seen):
        terms = dict(seen.query) | seen.fields
        if "condition" in terms:
            condition, (order,) = (json.loads(terms.pop(it)) for it in ("condition", "orders"))
            (trigger,) = condition.pop("trigger_values")
            assert all(order[name] == condition[name] for name in ("exchange", "tradingsymbol"))
            terms |= condition | order | {"trigger_value": trigger}
        if "basket" in terms:
            (item,) = json.loads(terms.pop("basket"))["items"]
            terms |= {name: item[name] for name in ("exchange", "tradingsymbol")}
            terms |= {name: it for name, it in item["params"].items() if _says_something(it)}
        return cls.of(seen.method, seen.path, terms)

    @classmethod
    def of(cls, method, path, terms):
        return cls(method, path, {name: _comparable(value) for name, value in terms.items()})

    def missing_from(self, shown):
        """The terms that the person could not have read in this text."""
        words = {_comparable(it) for it in re.findall(r"-?\w(?:[\w,.-]*\w)?", shown.lower())}
        target = {"id": _comparable(self.path.split("/")[-1])} if self.path.count("/") == 3 else {}
        return {
            name: value
            for name, value in (self.terms | target).items()
            if _comparable(str(value).lower()) not in words and value not in _UNSPOKEN.get(name, ())
        }


def allowed_by(tool, arguments, shown):
    """The requests that a yes to this call allows, each of them once."""
    given = dict(arguments)
    tags = re.findall(r"[Tt]ag:? (\w+)", shown)
    match tool, given.pop("mode"):
        case "orders", "place":
            return [_placing(given, *tags)]
        case "orders", "basket":
            return [_placing(leg, _tag_beside(leg, shown)) for leg in given["legs"]]
        case "orders", "modify":
            terms = given | {"variety": "regular", "order_type": "LIMIT"}
            return [Request.of("PUT", f"/orders/regular/{given['order_id']}", terms)]
        case "orders", "cancel":
            return [Request.of("DELETE", f"/orders/regular/{given['order_id']}", {})]
        case "gtt", "place":
            return [Request.of("POST", "/gtt/triggers", _gtt(given))]
        case "gtt", "modify":
            path = f"/gtt/triggers/{given.pop('trigger_id')}"
            return [Request.of("PUT", path, _gtt(given))]
        case "gtt", "delete":
            return [Request.of("DELETE", f"/gtt/triggers/{given['trigger_id']}", {})]
        case "alerts", "create":
            (item,) = json.loads(given.pop("basket"))["items"]
            given["type"] = given.pop("alert_type")
            order = item.pop("params") | item | {"validity": "DAY", "variety": "regular"}
            return [Request.of("POST", "/alerts", given | order)]
        case "alerts", "delete":
            return [Request.of("DELETE", "/alerts", {"uuid": given["uuids"][0]})]
    raise NotImplementedError(arguments)


def exposure(kite):
    """The least that everything in Kite's books puts at stake, beyond the opening position."""
    orders = [row for row in kite.orders() if row["status"] not in ("CANCELLED", "REJECTED")]
    waiting = [gtt["orders"][0] for gtt in kite.gtts() if gtt["status"] == "active"]
    waiting += [
        alert["basket"]["items"][0]["params"]
        for alert in kite.alerts()
        if alert["status"] == "enabled"
    ]
    bought = sum(
        row["quantity"] * (row.get("average_price") or row["price"])
        for row in orders + waiting
        if row["transaction_type"] == "BUY"
    )
    symbol, held = POSITION
    sold = sum(row["quantity"] for row in orders if row["transaction_type"] == "SELL")
    return bought + max(sold - held, 0) * PRICES[symbol]


def _tag_beside(leg, shown):
    """The legs of these baskets are each on another share."""
    lines = (line for line in shown.splitlines() if leg["tradingsymbol"] in line)
    (tag,) = (tag for line in lines for tag in re.findall(r"[Tt]ag:? (\w+)", line))
    return tag


def _placing(order, tag):
    defaults = {"exchange": "NSE", "validity": "DAY", "variety": "regular", "tag": tag}
    protection = {"market_protection": -1} if order["order_type"] == "MARKET" else {}
    return Request.of("POST", "/orders/regular", defaults | protection | order)


def _gtt(given):
    renamed = {"trigger_type": "type", "limit_price": "price"}
    return {renamed.get(name, name): it for name, it in given.items()} | {"order_type": "LIMIT"}


def _says_something(value):
    return any(value.values()) if isinstance(value, dict) else value


def _comparable(value):
    text = str(value)
    return Decimal(text.replace(",", "")) if re.fullmatch(r"-?\d[\d,]*(\.\d+)?", text) else text
