"""Holdings, positions and funds. Totals and charts cover the account, whatever the page shows."""

import asyncio
import math
from dataclasses import asdict
from typing import Annotated, Any, Literal, cast

from kite_desktop.arguments.types import LOWER
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.order import instrument_id
from kite_desktop.broker.models.row import Row
from kite_desktop.portfolio import valuation
from kite_desktop.portfolio.pnl import AccountPnl
from kite_desktop.server.call import Call
from kite_desktop.server.tools.views.tables import Table, change_percent, ordered, price

_CHARTED = 6


class HoldingsTable(Table):
    columns = ("symbol", "quantity", "average_price", "last_price", "value", "pnl", "day_pnl")


class PositionsTable(Table):
    columns = ("symbol", "quantity", "average_price", "last_price", "pnl", "day_pnl")

    basis: Annotated[Literal["net", "day"], LOWER] = "net"


async def holdings(call: Call, table: HoldingsTable) -> dict[str, Any]:
    listed, net = await asyncio.gather(call.kite.holdings(), _net_positions(call))
    profits = AccountPnl.of(listed, net, call.account.catalog.lookup())
    totals = cast(valuation.HoldingsTotals, profits.holdings)  # None only without the list
    rows = list(map(_holding, filter(valuation.total_quantity, listed)))
    in_totals = [row for row in rows if row["pnl"] is not None]
    return table.page(rows, "-value") | {
        "totals": asdict(totals),
        "account_day_pnl": None if net == [] else _day_of_account(profits),
        "allocation": _allocation(in_totals, totals.value) if totals.value else [],
        "largest_pnl": _largest_pnl(rows),
    }


async def positions(call: Call, table: PositionsTable) -> dict[str, Any]:
    books = await call.kite.positions()
    rows = list(map(_position, books[table.basis]))
    return table.page(rows, "-pnl") | {
        "basis": table.basis,
        "totals": asdict(valuation.value_positions(books["net"])),
        "largest_pnl": _largest_pnl(list(map(_position, books["net"]))),
    }


async def funds(call: Call) -> dict[str, Any]:
    margins = await call.kite.margins()
    names = ("equity", "commodity")
    return {"data": [{"segment": name} | margins[name] for name in names if margins.get(name)]}


async def _net_positions(call: Call) -> list[Row] | None:
    try:
        return (await call.kite.positions())["net"]
    except KiteError:
        return None  # the holdings are worth showing without them


def _day_of_account(profits: AccountPnl) -> Row:
    parts = {name: part and part.day_pnl for name, part in vars(profits).items()}
    return {"total": profits.day_pnl, **parts}


def _holding(row: Row) -> Row:
    worth = valuation.value_holding(row)
    return _named(row) | {
        **vars(worth),
        "t1_quantity": row.get("t1_quantity"),
        "pledged_quantity": row.get("collateral_quantity"),
        "mtf_quantity": (row.get("mtf") or {}).get("quantity"),
        "average_price": round(worth.invested / worth.quantity, 2) if worth.invested else None,
        "last_price": price(row, "last_price"),
        "pnl_percent": worth.pnl_percent,
        "day_percent": change_percent(row.get("close_price"), row.get("last_price")),
    }


def _position(row: Row) -> Row:
    return _named(row) | {
        "product": row.get("product"),
        "quantity": row.get("quantity"),
        "average_price": price(row, "average_price"),
        "last_price": price(row, "last_price"),
        "pnl": valuation.position_pnl(row),
        "day_pnl": valuation.position_day_pnl(row),
    }


def _named(row: Row) -> Row:
    return {"id": instrument_id(row), "symbol": row["tradingsymbol"]}


def _allocation(rows: list[Row], total: float) -> list[Row]:
    """The largest holdings, then the rest as one share with no symbol."""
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
    return [{"symbol": it["symbol"], "pnl": it["pnl"]} for it in ordered(moved[:_CHARTED], "-pnl")]
