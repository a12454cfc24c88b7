"""The `open_kite_view` tool. Its page calls it again to sort, filter, page and drill down."""

import asyncio
from typing import Any

from mcp.server.apps import client_supports_apps
from mcp_types import CallToolResult

from kite_desktop.accounts.doubts import OF_HOLDINGS, OF_POSITIONS, Figure
from kite_desktop.arguments.types import Arguments
from kite_desktop.insights.risk import RISK_FIGURES
from kite_desktop.server import replies, view_page
from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool
from kite_desktop.server.tools.market.candles import Span
from kite_desktop.server.tools.views import (
    chain,
    chart,
    funds,
    market,
    orders,
    pnl,
    portfolio,
    risk,
)

_ROWS_FOR_THE_MODEL = 10
_FIGURES_IN = {
    "holdings": (*OF_HOLDINGS, Figure.POSITIONS_DAY_PNL),
    "positions": OF_POSITIONS,
    "orders": (Figure.OPEN_ORDERS,),
    "gtt": (Figure.STOPS,),
    "risk": RISK_FIGURES,
}

tool = Tool(
    view_page.TOOL,
    "Kite view",
    "Show the user an interactive, read-only view.",
    selector="view",
    meta={"ui": {"resourceUri": view_page.URI, "visibility": ["model", "app"]}},
    is_offered=client_supports_apps,
)


@tool.mode("holdings", draws_on=("portfolio",))
async def holdings(call: Call, arguments: portfolio.HoldingsTable) -> CallToolResult:
    """Allocation, P&L."""
    return _shown(call, "holdings", await portfolio.holdings(call, arguments))


@tool.mode("positions", draws_on=("portfolio",))
async def positions(call: Call, arguments: portfolio.PositionsTable) -> CallToolResult:
    """P&L."""
    return _shown(call, "positions", await portfolio.positions(call, arguments))


@tool.mode("funds", draws_on=("portfolio",))
async def margins(call: Call, _: Arguments) -> CallToolResult:
    """Margins."""
    return _shown(call, "funds", await funds.margins(call))


@tool.mode("pnl", needs_login=False, draws_on=("history", "portfolio", "orders"))
async def realised(call: Call, arguments: pnl.Dates) -> CallToolResult:
    """Realised, by month."""
    return _shown(call, "pnl", await pnl.realised(call, arguments))


@tool.mode("orders", draws_on=("orders",))
async def order_book(call: Call, arguments: orders.OrdersTable) -> CallToolResult:
    """Fills."""
    return _shown(call, "orders", await orders.orders(call, arguments))


@tool.mode("gtt", draws_on=("gtt",))
async def gtt(call: Call, arguments: orders.GttTable) -> CallToolResult:
    """Triggers."""
    return _shown(call, "gtt", await orders.gtts(call, arguments))


@tool.mode("option_chain", draws_on=("market",))
async def option_chain(call: Call, arguments: chain.Strikes) -> CallToolResult:
    """Prices, OI."""
    figures = await chain.option_chain(call, arguments)
    return _shown(call, "option_chain", figures, figures["centre"] - figures["pagination"]["from"])


@tool.mode("risk", draws_on=("portfolio", "market"))
async def book_risk(call: Call, arguments: risk.OneUnderlying) -> CallToolResult:
    """Payoff."""
    figures, curve = await risk.risk(call, arguments)
    return _shown(call, "risk", figures, drawn={"curve": curve})


@tool.mode("quote", draws_on=("market",))
async def quote(call: Call, arguments: market.QuoteTable) -> CallToolResult:
    """Prices, depth."""
    return _shown(call, "quote", await market.quote(call, arguments))


@tool.mode("historical", draws_on=("market",))
async def historical(call: Call, arguments: Span) -> CallToolResult:
    """Candles."""
    figures = await chart.historical(call, arguments)
    await asyncio.sleep(0)  # all the candles are encoded, not one page of them
    return _shown(call, "historical", figures, len(figures["data"]))


@tool.mode("search", draws_on=("market",))
async def search(call: Call, arguments: market.Query) -> CallToolResult:
    """Instruments."""
    return _shown(call, "search", await market.matches(call, arguments))


def _shown(
    call: Call,
    view: str,
    figures: dict[str, Any],
    focus: int = 0,
    drawn: dict[str, Any] | None = None,
) -> CallToolResult:
    """Hosts give the page the structured content and the model the text, which has fewer rows."""
    brief = {
        "view": view,
        "fetched_at": call.account.clock.now().isoformat(timespec="seconds"),
        "practice": call.account.is_practice,
    } | figures
    if doubts := call.account.doubts.about(*_FIGURES_IN.get(view, ())):
        brief["in_doubt"] = doubts
    for_page = {"views": list(tool.modes_without(call.client.excluded))} | (drawn or {})
    result = replies.success(brief | for_page)
    if (count := len(figures["data"])) > _ROWS_FOR_THE_MODEL:
        first = max(min(focus - _ROWS_FOR_THE_MODEL // 2, count - _ROWS_FOR_THE_MODEL), 0)
        last = first + _ROWS_FOR_THE_MODEL
        brief["data"] = figures["data"][first:last]
        brief["note"] = (
            f"The user sees {count} rows; data has only rows {first + 1} to {last} of them. "
            "The other tools return every row."
        )
    return result.model_copy(update={"content": replies.success(brief).content})
