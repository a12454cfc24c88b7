"""Each segment's margins, in lines that add up to its totals."""

from collections.abc import Mapping
from typing import Any

from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import exact, rounded
from kite_desktop.server.call import Call

_SOURCES = {
    "opening_balance": "Opening balance",
    "intraday_payin": "Added today",
    "collateral": "Collateral",
    "adhoc_margin": "Ad hoc margin",
}
_USES = {
    "span": "SPAN",
    "exposure": "Exposure",
    "option_premium": "Option premium",
    "delivery": "Delivery margin",
    "payout": "Payout",
}


async def margins(call: Call) -> dict[str, Any]:
    found = await call.kite.margins()
    names = ("equity", "commodity")
    return {"data": [_segment(name, found[name]) for name in names if found.get(name)]}


def _segment(name: str, row: Row) -> Row:
    available, utilised = row.get("available") or {}, row.get("utilised") or {}
    net, used = row.get("net"), utilised.get("debits")
    total = None if net is None or used is None else net + used
    return {
        "segment": name,
        **row,
        "sources": _lines(_SOURCES, available, total, "Other"),
        "uses": _lines(_USES, utilised, used, "Open orders, booked P&L and other"),
    }


def _lines(labels: Mapping[str, str], amounts: Row, total: float | None, rest: str) -> Row:
    """Kite itemises only part of a total, so a last line has the rest."""
    lines = {label: amounts.get(field) for field, label in labels.items()}
    if total is None:
        return lines
    remainder = rounded(exact(total) - sum(exact(it) for it in lines.values() if it))
    return lines | {rest: remainder} if remainder else lines
