"""The state of the account, and whatever in it needs attention."""

import asyncio
from datetime import date, timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.text import plain
from kite_desktop.broker.models.order import CASH_EXCHANGES, ENDED, Order, instrument_id
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.pnl import AccountPnl
from kite_desktop.portfolio.positions import Position, open_positions
from kite_desktop.portfolio.valuation import value_holding
from kite_desktop.trading.execution.follower import Follower

_NEAR = timedelta(days=4)  # so that Friday warns of Tuesday
_LAPSED = ("rejected", "disabled", "cancelled", "expired")
_METHOD = (
    "Rupees before charges, at Kite's untimed last prices. Holdings count T1, pledged and MTF "
    "shares; mutual funds are in allocation. Day P&L runs from the previous close. Today's CNC "
    "and MTF trades count once, in delivery_trades. A negative quantity is short."
)


async def brief(account: Account, follower: Follower, top: int | None) -> Row:
    answer, kite = Report(account.clock, top), account.kite
    (margins, holdings, views, orders, gtts), unknown, listings = await asyncio.gather(
        asyncio.gather(
            answer.read("funds", kite.margins()),
            answer.read("holdings", kite.holdings()),
            answer.read("positions", kite.positions()),
            answer.read("orders", kite.orders()),
            answer.read("gtts", kite.gtts()),
        ),
        answer.read("unknown_attempts", _unknown_attempts(account, follower)),
        account.catalog.lookup_when_ready(),
    )
    net = views["net"] if views else None
    positions = open_positions(net or [], listings)
    derivatives = (it for it in positions if it.row["exchange"] not in CASH_EXCHANGES)
    if undated := sum(not it.expiry for it in derivatives):
        answer.missing["near_expiries"] = f"{undated} of the contracts are not in today's list."

    def section(name: str, source: object, rows: list[Row], usual: int) -> Row:
        return {name: None if source is None else answer.listed(name, rows, usual)}

    profits = AccountPnl.of(holdings, net, listings)
    latest_first = (orders or [])[::-1]
    body = {
        "funds": margins and _funds(margins),
        "day_pnl": profits.day_pnl,
        "total_pnl": profits.pnl,
        **{name: part and _sums(part) for name, part in vars(profits).items()},
        **section("open_positions", views, [it.as_json() for it in positions], 20),
        **section("near_expiries", views, _near_expiries(positions, listings.today), 5),
        **section("open_orders", orders, _open_orders(latest_first), 8),
        **section("rejections", orders, _rejections(latest_first), 3),
        **section("failed_gtts", gtts, _failed_gtts(gtts or [], latest_first), 3),
        **section("unknown_attempts", unknown, unknown or [], 5),
        **section("movers", holdings, _movers(holdings or []), 5),
        "left_out_of_totals": answer.listed("left_out_of_totals", profits.left_out, 5),
    }
    return answer.finish(body, _METHOD)


def _funds(margins: Row) -> Row:
    return {
        segment: {
            "available": rounded(funds.get("net")),
            "used": rounded((funds.get("utilised") or {}).get("debits")),
        }
        for segment, funds in margins.items()
        if funds and funds.get("enabled")
    }


def _sums(totals: object) -> Row:
    return {name: sum for name, sum in vars(totals).items() if not name.startswith("left_out")}


def _movers(holdings: list[Row]) -> list[Row]:
    moves = [(move, row) for row in holdings if (move := value_holding(row).day_pnl)]
    moves.sort(key=lambda it: -abs(it[0]))
    return [{"id": instrument_id(row), "day_pnl": move} for move, row in moves]


def _near_expiries(positions: list[Position], today: date) -> list[Row]:
    near = {(it.expiry, it.id) for it in positions if it.expiry and it.expiry - today <= _NEAR}
    return [
        {"id": id, "expiry": expiry.isoformat(), "days": (expiry - today).days}
        for expiry, id in sorted(near)
    ]


def _open_orders(orders: list[Row]) -> list[Row]:
    return [
        _order(row)
        | {"unfilled": Order.unfilled(row).quantity, "status": plain(row["status"], 40)}
        | {name: row[name] for name in ("price", "trigger_price") if row.get(name)}
        for row in orders
        if row["status"] not in ENDED
    ]


def _rejections(orders: list[Row]) -> list[Row]:
    return [
        _order(row) | {"quantity": row["quantity"], "reason": _reason(row.get("status_message"))}
        for row in orders
        if row["status"] == "REJECTED"
    ]


def _order(row: Row) -> Row:
    return {
        "order_id": row["order_id"],
        "id": instrument_id(row),
        "side": row["transaction_type"],
        "product": row["product"],
    }


def _failed_gtts(gtts: list[Row], orders: list[Row]) -> list[Row]:
    by_id = {row["order_id"]: row for row in orders}
    return [
        {"trigger_id": gtt["id"], "id": instrument_id(gtt["condition"]), "reason": _reason(reason)}
        for gtt in sorted(gtts, key=lambda gtt: gtt.get("updated_at") or "", reverse=True)
        if (reason := _gtt_failure(gtt, by_id))
    ]


def _gtt_failure(gtt: Row, orders: dict[str, Row]) -> str | None:
    for leg in gtt["orders"]:
        result = (leg.get("result") or {}).get("order_result") or {}
        if result.get("status") == "failed":
            return f"Triggered, but its order was refused. {result.get('rejection_reason') or ''}"
        order = orders.get(result.get("order_id", ""))
        if order and order["status"] in ("REJECTED", "CANCELLED"):
            why = order.get("status_message") or ""
            return f"Triggered, but its order was {order['status'].lower()}. {why}"
    if gtt["status"] in _LAPSED:
        why = (gtt.get("meta") or {}).get("rejection_reason") or ""
        return f"It is {gtt['status']}. {why}"
    return None


def _reason(text: str | None) -> str | None:
    return plain(text, 160) if text else None


async def _unknown_attempts(account: Account, follower: Follower) -> list[Row]:
    await follower.recover()
    return [
        {"approval_id": entry.id, "what": attempt.headline, "state": attempt.status}
        for entry in follower.journal.unsettled(account.name)
        for attempt in entry.attempts
        if attempt.is_unsettled
    ]
