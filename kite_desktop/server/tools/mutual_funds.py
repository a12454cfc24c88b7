"""The `mutual_funds` tool."""

from kite_desktop.arguments.types import Arguments
from kite_desktop.broker.models.row import Row
from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool

tool = Tool("mutual_funds", "Mutual funds", "Read mutual funds held through Coin.")


@tool.mode("holdings")
async def holdings(call: Call, _: Arguments) -> list[Row]:
    """Units and NAVs. Kite's `pnl` here can be a false 0."""
    return await call.kite.fund_holdings()


@tool.mode("orders")
async def orders(call: Call, _: Arguments) -> list[Row]:
    """The last seven days' orders."""
    return await call.kite.fund_orders()


@tool.mode("sips")
async def sips(call: Call, _: Arguments) -> list[Row]:
    """Systematic investment plans."""
    return await call.kite.fund_sips()
