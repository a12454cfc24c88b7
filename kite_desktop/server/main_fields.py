"""The fields and rows of each of Kite's lists that a reply keeps when the whole won't fit."""

from dataclasses import replace

from kite_desktop.broker.models.order_status import phase_of
from kite_desktop.broker.models.row import Row
from kite_desktop.server.fitting import MainFields

_TERMS = "transaction_type product order_type quantity filled_quantity price trigger_price"


def _value(holding: Row) -> float:
    """Roughly, for ranking alone."""
    parts = [holding.get(name) for name in ("quantity", "t1_quantity", "collateral_quantity")]
    parts.append(mtf.get("quantity") if isinstance(mtf := holding.get("mtf"), dict) else 0)
    return sum(map(_number, parts)) * _number(holding.get("last_price"))


def _number(value: object) -> float:
    return value if isinstance(value, int | float) else 0


HOLDINGS = MainFields(
    "exchange tradingsymbol quantity t1_quantity collateral_quantity mtf.quantity used_quantity "
    "average_price last_price close_price pnl discrepancy",
    "the largest",
    _value,
)
POSITIONS = MainFields(
    "view exchange tradingsymbol product quantity multiplier average_price last_price pnl m2m",
    "open net positions first",
    lambda row: (row["view"] == "net", row.get("quantity") != 0),
)
ORDERS = MainFields(
    f"order_id order_timestamp status exchange tradingsymbol {_TERMS} average_price status_message",
    "the open and then the newest",
    lambda row: not phase_of(str(row.get("status"))).has_ended,
)
ORDER_STATES = MainFields(f"order_timestamp status {_TERMS} average_price status_message")
TRADES = MainFields(
    "order_id fill_timestamp exchange tradingsymbol transaction_type product quantity average_price"
)
ALERTS = MainFields(
    "uuid name type status lhs_exchange lhs_tradingsymbol lhs_attribute operator rhs_constant "
    "rhs_tradingsymbol alert_count",
    "the enabled first",
    lambda row: row.get("status") == "enabled",
)
ALERTS_FIRED = replace(ALERTS, columns=f"{ALERTS.columns} last_fired")
FIRINGS = MainFields("created_at condition", rank=lambda row: str(row.get("created_at")))
MATCHES = MainFields("id name instrument_type expiry strike lot_size guess", "the best", None)
FUND_HOLDINGS = MainFields(
    "tradingsymbol fund folio quantity pledged_quantity average_price last_price last_price_date "
    "discrepancy",
    "the largest",
    _value,
)
FUND_ORDERS = MainFields(
    "order_id order_timestamp status fund transaction_type amount quantity average_price",
    rank=lambda row: str(row.get("order_timestamp")),
)
SIPS = MainFields(
    "sip_id fund status frequency instalment_amount next_instalment completed_instalments",
    "the active first",
    lambda row: row.get("status") == "ACTIVE",
)
