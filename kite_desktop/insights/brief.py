"""The state of the account, and whatever in it needs attention."""

import asyncio
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import chain

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import OF_HOLDINGS, OF_POSITIONS, Figure
from kite_desktop.base.text import plain
from kite_desktop.broker.models.funds import Funds
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights import figures
from kite_desktop.insights.report import Report
from kite_desktop.insights.stop_coverage import oversized_stops
from kite_desktop.portfolio.fired_alerts import FiredAlert, fired_since
from kite_desktop.portfolio.gaps import was_listed
from kite_desktop.portfolio.pnl import AccountPnl
from kite_desktop.portfolio.positions import OpenPosition, open_positions
from kite_desktop.portfolio.skipped_stops import skipped_stops
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.portfolio.valuation import OwnedShares, value_shares
from kite_desktop.trading.execution.follower import Follower
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.risk import daily_loss

_PARTS = (Part.FUNDS, Part.HOLDINGS, Part.POSITIONS, Part.ORDERS, Part.GTTS)
_NEAR = timedelta(days=4)  # so that Friday warns of Tuesday, and Tuesday hears of Friday
_LAPSED = ("rejected", "disabled", "cancelled", "expired")
_METHOD = (
    "Rupees before charges, at Kite's untimed last prices. Holdings count T1, pledged and MTF "
    "shares and today's purchases; mutual funds are in allocation. Day P&L runs from the previous "
    "close. delivery_trades is what today's CNC and MTF sales made. A negative quantity is short. "
    "skipped_stops fired but have not filled. oversized_stops would be refused or open a position."
)


async def brief(account: Account, follower: Follower, top: int | None, *, with_alerts: bool) -> Row:
    report = Report(account.clock, top)
    report.shows(account, *OF_HOLDINGS, *OF_POSITIONS, Figure.OPEN_ORDERS)
    snapshot, unknown, failed = await asyncio.gather(
        report.snapshot(account, *_PARTS, *[Part.ALERTS] * with_alerts, needs_catalog=True),
        report.read("unknown_attempts", _unknown_attempts(account, follower)),
        report.read("failed_approvals", _failed_approvals(account, follower)),
    )
    fired = await fired_since(account, snapshot.alerts or (), account.clock.now() - _NEAR)
    limits = _limits(account, snapshot)
    return await asyncio.to_thread(
        _brief, report, snapshot, limits, fired if with_alerts else None, unknown, failed
    )


def _brief(
    report: Report,
    snapshot: Snapshot,
    limits: Row,
    fired: Iterable[FiredAlert] | None,
    unknown: list[Row] | None,
    failed: list[Row] | None,
) -> Row:
    """`fired` is None where alerts are to be left out."""
    positions = open_positions(snapshot)
    derivatives = (it for it in positions if it.row.exchange not in CASH_EXCHANGES)
    if undated := sum(not it.expiry for it in derivatives):
        report.missing["near_expiries"] = f"{undated} of the contracts are not in today's list."

    def section(name: str, source: Part, rows: list[Row], usual: int) -> Row:
        is_known = was_listed(getattr(snapshot, source))
        return {name: report.listed(name, rows, usual) if is_known else None}

    owned = value_shares(snapshot)
    pnl = AccountPnl.of(snapshot, owned)
    latest_first = list(snapshot.orders or ())[::-1]
    expiries = _near_expiries(positions, snapshot.lookup.today)
    skipped = chain.from_iterable(skipped_stops(snapshot).values())
    alerts = section("fired_alerts", Part.ALERTS, list(map(_fired_alert, fired or ())), 3)
    body = {
        "funds": snapshot.funds and _funds(snapshot.funds),
        **_pnl(pnl, len(positions)),
        **limits,
        **section("open_positions", Part.POSITIONS, list(map(figures.position, positions)), 20),
        **section("near_expiries", Part.POSITIONS, expiries, 5),
        **section("open_orders", Part.ORDERS, _open_orders(latest_first), 8),
        **_stops(report, snapshot, "skipped_stops", _open_orders(skipped)),
        **_stops(report, snapshot, "oversized_stops", list(oversized_stops(snapshot))),
        **section("rejections", Part.ORDERS, _rejections(latest_first), 3),
        **section("failed_gtts", Part.GTTS, _failed_gtts(snapshot), 3),
        **({} if fired is None else alerts),
        "unknown_attempts": unknown and report.listed("unknown_attempts", unknown, 5),
        "failed_approvals": failed and report.listed("failed_approvals", failed, 3),
        **section("movers", Part.HOLDINGS, _movers(owned), 5),
        "left_out_of_totals": report.listed(
            "left_out_of_totals", figures.left_out(pnl.left_out), 5
        ),
    }
    return report.finish(body, _METHOD)


def _funds(funds: Funds) -> Row:
    return {
        name: {"available": rounded(segment.available), "used": rounded(segment.used)}
        for name, segment in (("equity", funds.equity), ("commodity", funds.commodity))
        if segment.enabled
    }


def _pnl(pnl: AccountPnl, open_count: int) -> Row:
    parts = {name: figures.numbers(part) if part else None for name, part in pnl.parts.items()}
    if positions := parts["positions"]:
        positions["open_count"] = open_count
    return {"day_pnl": rounded(pnl.day_pnl), "total_pnl": rounded(pnl.pnl), **parts}


def _limits(account: Account, snapshot: Snapshot) -> Row:
    """Each only where it is set."""
    store, limits = account.policy_store, {}
    if limit := store.policy.max_daily_loss:
        pnl = daily_loss.counted_pnl(account, snapshot)
        figures = {"limit": limit, "day_pnl": pnl, "left": daily_loss.loss_left(account, pnl)}
        limits["loss_limit"] = {name: rounded(amount) for name, amount in figures.items()}
    return limits | ({"exits_only": store.exits_only.as_json()} if store.exits_only else {})


def _movers(owned: OwnedShares) -> list[Row]:
    moves = [(it.day_pnl, share.id) for share, it in owned.values.items() if it.day_pnl]
    moves.sort(key=lambda it: -abs(it[0]))
    return [{"id": id, "day_pnl": rounded(move)} for move, id in moves]


def _near_expiries(positions: list[OpenPosition], today: date) -> list[Row]:
    near = {(it.expiry, it.id) for it in positions if it.expiry and it.expiry - today <= _NEAR}
    return [
        {"id": id, "expiry": expiry.isoformat(), "days": (expiry - today).days}
        for expiry, id in sorted(near)
    ]


def _open_orders(orders: Iterable[OrderStatus]) -> list[Row]:
    return [
        _order(row)
        | {"unfilled": row.unfilled.quantity, "status": plain(row.status, 40)}
        | ({"price": figures.price(row.price)} if row.price else {})
        | ({"trigger_price": figures.price(row.trigger_price)} if row.trigger_price else {})
        for row in orders
        if row.is_live
    ]


def _stops(report: Report, snapshot: Snapshot, name: str, rows: list[Row]) -> Row:
    """A section on stops. Null if it seems empty, but a list that could show one was not read."""
    lists = (Part.ORDERS, Part.GTTS, Part.POSITIONS, Part.HOLDINGS)
    is_known = all(was_listed(getattr(snapshot, it)) for it in lists)
    return {name: report.listed(name, rows, 5) if rows or is_known else None}


def _rejections(orders: Iterable[OrderStatus]) -> list[Row]:
    return [
        _order(row) | {"quantity": row.quantity, "reason": _reason(row.status_message)}
        for row in orders
        if row.phase is Phase.REJECTED
    ]


def _order(row: OrderStatus) -> Row:
    return {
        "order_id": row.order_id,
        "id": row.instrument_id,
        "side": row.transaction_type,
        "product": row.product,
    }


def _failed_gtts(snapshot: Snapshot) -> list[Row]:
    gtts = sorted(snapshot.gtts or (), key=lambda it: str(it.updated_at or ""), reverse=True)
    return [
        {"trigger_id": gtt.id, "id": gtt.instrument_id, "reason": _reason(reason)}
        for gtt in gtts
        if (reason := _gtt_failure(gtt, snapshot))
    ]


def _gtt_failure(gtt: StoredGtt, snapshot: Snapshot) -> str | None:
    for leg in gtt.orders:
        if leg.result == "failed":
            return f"Triggered, but its order was refused. {leg.rejection_reason or ''}"
        order = snapshot.order(leg.order_id) if leg.order_id else None
        if order and order.phase in (Phase.REJECTED, Phase.CANCELLED):
            ending = order.phase.name.lower()
            return f"Triggered, but its order was {ending}. {order.status_message or ''}"
    return f"It is {gtt.status}. {gtt.rejection_reason or ''}" if gtt.status in _LAPSED else None


def _fired_alert(fired: FiredAlert) -> Row:
    alert = fired.alert.alert
    return {
        "uuid": fired.alert.uuid,
        "name": plain(alert.name, 60),
        "condition": plain(alert.condition, 160),
        "fired_at": f"{fired.at:%Y-%m-%d %H:%M}",
        **({"places_orders": True} if alert.places_orders else {}),
    }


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


async def _failed_approvals(account: Account, follower: Follower) -> list[Row]:
    """Today's that were refused, held back or only part done, newest first."""
    midnight = account.clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
    await follower.recover()
    if not (entries := await follower.journal.gone_wrong_since(midnight, account.name)):
        return []
    # An order that the person later had cancelled, as an exit does its stop, did not fail.
    cancelled = {
        order_id
        for entry in await follower.journal.sent_since(midnight, account.name)
        for attempt in entry.attempts
        if attempt.write.method == "DELETE"
        for order_id in attempt.orders
    }

    def failed(attempt: Attempt) -> bool:
        was_called_off = attempt.status == "cancelled" and attempt.orders.keys() <= cancelled
        return attempt.went_wrong and not was_called_off

    return [
        {
            "approval_id": entry.id,
            "what": entry.shown.headline,
            "status": entry.status,
            "reason": plain(failure.summary, 160),
        }
        for entry in entries
        if (failure := next(filter(failed, entry.attempts), None))
    ]
