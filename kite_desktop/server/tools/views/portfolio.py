"""Holdings and positions. Totals and charts cover the account, whatever the page shows."""

import asyncio
import math
from dataclasses import replace
from typing import Annotated, Any, Literal

from kite_desktop.arguments.types import LOWER
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.order import DELIVERY_PRODUCTS
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing, Row
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import grouped, rounded
from kite_desktop.insights.figures import left_out, numbers, price
from kite_desktop.portfolio.pnl import AccountPnl, Gain, TradesTotals, gains_by_position
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.shares import Share
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.portfolio.sums import unreadable_in
from kite_desktop.portfolio.valuation import HoldingsTotals, HoldingValue, value_shares
from kite_desktop.server.call import Call
from kite_desktop.server.tools.views.naming import named
from kite_desktop.server.tools.views.tables import Table, dotted, gaps, ordered

_CHARTED = 6


class HoldingsTable(Table):
    columns = ("symbol", "quantity", "average_price", "last_price", "value", "pnl", "day_pnl")


class PositionsTable(Table):
    columns = ("symbol", "quantity", "average_price", "last_price", "pnl", "day_pnl")

    basis: Annotated[Literal["net", "day"], LOWER] = "net"


async def holdings(call: Call, table: HoldingsTable) -> dict[str, Any]:
    snapshot = await read_snapshot(call.account, Part.HOLDINGS, Part.POSITIONS)
    if failure := snapshot.failures.get(Part.HOLDINGS):
        raise failure
    return await asyncio.to_thread(_holdings, snapshot, table)


def _holdings(snapshot: Snapshot, table: HoldingsTable) -> dict[str, Any]:
    owned = value_shares(snapshot)
    pnl = AccountPnl.of(snapshot, owned)
    rows = [_holding(*each) for each in owned.values.items()]
    is_whole_account = snapshot.positions == Listing()
    return table.page(rows, "-value") | {
        "totals": _totals(pnl.holdings),
        "account_day_pnl": None if is_whole_account else _day_of_account(pnl),
        "allocation": _allocation([row for row in rows if row["value"]]),
        "largest_pnl": _largest_pnl(rows),
        "missing": gaps(holdings=snapshot.holdings, positions=snapshot.positions),
    }


async def positions(call: Call, table: PositionsTable) -> dict[str, Any]:
    """A sale from a holding is measured against that holding, so those are read for it."""
    net, day = await call.account.parsed.net_and_day_positions()
    needs_holdings = any(row.is_delivery for row in net)
    snapshot = await read_snapshot(call.account, *[Part.HOLDINGS] * needs_holdings)
    snapshot = replace(snapshot, positions=net)
    gains = [each async for each in in_slices(gains_by_position(snapshot))]
    rows = net_rows = [
        _position(*each, snapshot.lookup, "Short") async for each in in_slices(gains)
    ]
    if table.basis == "day":
        of_today = gains_by_position(replace(snapshot, positions=day))
        rows = [_position(*each, snapshot.lookup, "Sold") async for each in in_slices(of_today)]
    totals = TradesTotals.of((it for _, it in gains), unreadable_in(net))
    counts = {
        "open_count": len(open_positions(snapshot)),
        "delivery_count": sum(row.is_delivery for row in net),
    }
    return table.page(rows, "-pnl") | {
        "basis": table.basis,
        "totals": _totals(None if net.is_null else totals) | counts,
        "largest_pnl": _largest_pnl(net_rows),
        "missing": gaps(positions=net, **{"holdings": snapshot.holdings} if needs_holdings else {}),
    }


def _totals(totals: HoldingsTotals | TradesTotals | None) -> Row:
    return numbers(totals) | {"left_out": left_out(totals.left_out)} if totals else {"count": None}


def _day_of_account(pnl: AccountPnl) -> Row:
    parts = {name: rounded(part.day_pnl) if part else None for name, part in pnl.parts.items()}
    return {"total": rounded(pnl.day_pnl), **parts}


def _holding(share: Share, held: HoldingValue) -> Row:
    row = share.holding
    parts = {
        "bought today": sum(map(share.bought_today, DELIVERY_PRODUCTS)),
        "T1": row.t1_quantity if row else 0,
        "pledged": row.collateral_quantity if row else 0,
        "MTF": share.owned("MTF"),
    }
    return {
        "id": share.id,
        "symbol": share.tradingsymbol,
        **numbers(held),
        "t1_quantity": parts["T1"],
        "pledged_quantity": parts["pledged"],
        "mtf_quantity": parts["MTF"],
        "bought_today": parts["bought today"],
        "remarks": dotted(*(f"{grouped(count)} {kind}" for kind, count in parts.items() if count)),
        "average_price": rounded(held.invested / held.quantity) if held.invested else None,
        "last_price": price(share.last_price),
        "pnl_percent": rounded(held.pnl_percent),
        "day_percent": rounded(held.day_pnl_percent),
    }


def _position(row: Position, gain: Gain, lookup: InstrumentLookup, if_negative: str) -> Row:
    remark = "" if row.quantity else "Closed"
    if row.quantity < 0:
        remark = "Sold" if row.is_delivery else if_negative
    return {
        **named(lookup, row.instrument_id, with_chain=True),
        "remarks": dotted(row.product, remark),
        "state": "open" if row.quantity and not row.is_delivery else None,
        "product": row.product,
        "quantity": row.quantity,
        "average_price": price(row.average_price),
        "last_price": price(row.last_price),
        "pnl": rounded(gain.pnl),
        "day_pnl": rounded(gain.day_pnl),
    }


def _allocation(rows: list[Row]) -> list[Row]:
    """The largest holdings, then the rest as one share with no symbol."""
    total = math.fsum(row["value"] for row in rows)
    ranked = ordered(rows, "-value")
    shares = [[row] for row in ranked[: _CHARTED - 1]] + [ranked[_CHARTED - 1 :]]
    return [
        {
            "symbol": parts[0]["symbol"] if len(parts) == 1 else None,
            "count": len(parts),
            "percent": round(100 * math.fsum(row["value"] for row in parts) / total, 2),
        }
        for parts in shares
        if parts
    ]


def _largest_pnl(rows: list[Row]) -> list[Row]:
    moved = sorted((row for row in rows if row["pnl"]), key=lambda row: -abs(row["pnl"]))
    return [
        {"symbol": row.get("label", row["symbol"]), "pnl": row["pnl"]}
        for row in ordered(moved[:_CHARTED], "-pnl")
    ]
