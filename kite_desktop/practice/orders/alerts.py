"""Alerts, both simple ones and those that place orders (ATO)."""

import operator
import uuid
from collections.abc import Callable, Mapping
from typing import Literal

from pydantic import Field

from kite_desktop.practice.account.state import Account
from kite_desktop.practice.market import quotes
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.orders import alert_baskets
from kite_desktop.practice.orders.desk import OrderDesk
from kite_desktop.practice.protocol import Fields, Refusal, Row, not_found, read, stamp

_MOST_ENABLED = 500
_OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
}
_ATTRIBUTES: dict[str, Callable[[Row], float]] = {
    "LastTradedPrice": operator.itemgetter("last_price"),
    "OpenPrice": lambda quote: quote["ohlc"]["open"],
    "HighPrice": lambda quote: quote["ohlc"]["high"],
    "LowPrice": lambda quote: quote["ohlc"]["low"],
    "ClosePrice": lambda quote: quote["ohlc"]["close"],
    "DayChange": operator.itemgetter("net_change"),
    "DayChangePercent": lambda quote: 100 * quote["net_change"] / quote["ohlc"]["close"],
    "IntraDayChange": lambda quote: quote["last_price"] - quote["ohlc"]["open"],
    "IntraDayChangePercent": lambda quote: 100 * (quote["last_price"] / quote["ohlc"]["open"] - 1),
    "LastTradedQuantity": operator.itemgetter("last_quantity"),
    "AverageTradePrice": operator.itemgetter("average_price"),
    "VolumeTraded": operator.itemgetter("volume"),
    "TotalBuyQuantity": operator.itemgetter("buy_quantity"),
    "TotalSellQuantity": operator.itemgetter("sell_quantity"),
    "OpenInterest": operator.itemgetter("oi"),
    "OpenInterestDayHigh": operator.itemgetter("oi_day_high"),
    "OpenInterestDayLow": operator.itemgetter("oi_day_low"),
}
# An index has none of these, and an alert's history shows them as zero.
_UNTRADED: Row = {
    "last_trade_time": "0001-01-01 00:00:00",
    **dict.fromkeys(("last_quantity", "buy_quantity", "sell_quantity", "average_price"), 0),
    **dict.fromkeys(("volume", "volume_tick", "oi", "oi_day_high", "oi_day_low"), 0),
    **dict.fromkeys(("lower_circuit_limit", "upper_circuit_limit"), 0),
}


class _Terms(Fields):
    name: str
    type: Literal["simple", "ato"]
    # So an update that doesn't say otherwise switches a disabled alert back on.
    status: Literal["enabled", "disabled"] = "enabled"
    lhs_exchange: str
    lhs_tradingsymbol: str
    lhs_attribute: str
    operator: Literal["<=", ">=", "<", ">", "=="]
    rhs_type: Literal["constant", "instrument"]
    rhs_constant: float = 0
    rhs_exchange: str = ""
    rhs_tradingsymbol: str = ""
    rhs_attribute: str = ""


class Listing(Fields):
    """The filter and page of a request to list alerts."""

    status: Literal["enabled", "disabled", "deleted"] | None = None
    page: int = Field(1, ge=1)
    page_size: int = Field(50, ge=1)


class Alerts:
    """The account's alerts: their upkeep and their firing."""

    def __init__(self, account: Account, market: Market, desk: OrderDesk) -> None:
        self._account = account
        self._market = market
        self._desk = desk

    def page(self, listing: Listing) -> list[Row]:
        alerts = [a for a in self._account.alerts.values() if listing.status in (None, a["status"])]
        return alerts[(listing.page - 1) * listing.page_size :][: listing.page_size]

    def find(self, alert_id: str) -> Row:
        if alert := self._account.alerts.get(alert_id):
            return alert
        raise not_found("Alert not found.")

    def history(self, alert_id: str) -> list[Row]:
        return self._account.alert_history.get(self.find(alert_id)["uuid"], [])

    def create(self, form: Mapping[str, str], user_id: str) -> Row:
        if len(self._enabled()) >= _MOST_ENABLED:
            raise Refusal(f"Maximum of {_MOST_ENABLED} active alerts allowed.")
        alert: Row = {
            "uuid": str(uuid.uuid4()),
            "user_id": user_id,
            "alert_count": 0,
            "created_at": stamp(self._market.now),
        }
        return self._store(alert, form)

    def modify(self, alert_id: str, form: Mapping[str, str]) -> Row:
        return self._store(self.find(alert_id), form)

    def delete(self, alert_ids: list[str]) -> None:
        """With no ids, this deletes every alert."""
        doomed = {self.find(alert_id)["uuid"] for alert_id in alert_ids or self._account.alerts}
        for alert_id in doomed:
            del self._account.alerts[alert_id]
            self._account.alert_history.pop(alert_id, None)

    def fire(self) -> bool:
        """Fire, and disable, each alert whose condition holds. Returns whether any changed."""
        return sum(self._fire(alert) for alert in self._enabled()) > 0

    def _enabled(self) -> list[Row]:
        return [alert for alert in self._account.alerts.values() if alert["status"] == "enabled"]

    def _store(self, old: Row, form: Mapping[str, str]) -> Row:
        """The reply leaves out the basket, as Kite's does."""
        terms = read(_Terms, dict(form))
        if terms.rhs_type == "constant" and "rhs_constant" not in form:
            raise Refusal("Missing `rhs_constant`.")
        alert = old | terms.model_dump()
        alert |= {"disabled_reason": "", "updated_at": stamp(self._market.now)}
        for side in _sides(alert):
            if not self._watched(alert, side):
                raise Refusal(f"Invalid `{side}_exchange` or `{side}_tradingsymbol`.")
            if alert[f"{side}_attribute"] not in _ATTRIBUTES:
                raise Refusal(f"Invalid `{side}_attribute`.")
        items = alert.pop("basket", {"items": []})["items"]
        basket: Row = {}
        if terms.type == "ato":
            if "basket" in form:
                items = alert_baskets.apply(
                    self._account, self._market.catalog, items, form["basket"]
                )
            if not items:
                raise Refusal("An ATO alert needs a `basket` with at least one order.")
            basket = {"basket": {"items": items}}
        self._account.alerts[alert["uuid"]] = alert | basket
        return alert

    def _watched(self, alert: Row, side: str) -> Instrument | None:
        """Alerts find an index under INDICES, and nowhere else."""
        exchange, symbol = alert[f"{side}_exchange"], alert[f"{side}_tradingsymbol"]
        is_index = exchange == "INDICES"
        for listed_on in ("NSE", "BSE") if is_index else (exchange,):
            found = self._market.catalog.by_id.get(f"{listed_on}:{symbol}")
            if found and found.is_index == is_index:
                return found
        return None

    def _fire(self, alert: Row) -> bool:
        seen, values, wording = [], [], []
        for side in _sides(alert):
            if not (instrument := self._watched(alert, side)):
                alert |= {"status": "disabled", "disabled_reason": "The instrument has expired."}
                return True
            exchange, attribute = alert[f"{side}_exchange"], alert[f"{side}_attribute"]
            quote = _UNTRADED | quotes.full(self._market, instrument)
            quote.pop("depth", None)
            seen.append(quote | instrument.names() | {"exchange": exchange})
            values.append(_ATTRIBUTES[attribute](quote))
            wording.append(f'{attribute}("{exchange}:{instrument.symbol}")')
        if alert["rhs_type"] == "constant":
            values.append(alert["rhs_constant"])
            wording.append(f"{alert['rhs_constant']:.12g}")
        if not _OPERATORS[alert["operator"]](*values):
            return False
        items = alert.get("basket", {"items": []})["items"]
        outcomes = [self._desk.attempt(alert_baskets.ticket(item)) for item in items]
        now = stamp(self._market.now)
        alert |= {"status": "disabled", "alert_count": alert["alert_count"] + 1, "updated_at": now}
        self._account.alert_history.setdefault(alert["uuid"], []).append(
            {
                "uuid": alert["uuid"],
                "type": alert["type"],
                "meta": seen,
                "condition": f" {alert['operator']} ".join(wording),
                "created_at": now,
                "order_meta": outcomes or None,
            }
        )
        return True


def _sides(alert: Row) -> tuple[str, ...]:
    return ("lhs", "rhs") if alert["rhs_type"] == "instrument" else ("lhs",)
