"""The `mutual_funds` tool."""

from kite_desktop.arguments.types import Arguments
from kite_desktop.base.text import counted, plain
from kite_desktop.broker.models.holding import FundHolding
from kite_desktop.broker.models.row import Listing
from kite_desktop.finance.rupees import signed_rupees
from kite_desktop.portfolio.sums import Rupees
from kite_desktop.portfolio.valuation import total_of, value_fund
from kite_desktop.server import main_fields
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.tool import NotedResult, Tool

_MOST_NAMED = 20

tool = Tool("mutual_funds", "Mutual funds", "Read mutual funds held through Coin.")


@tool.mode("holdings")
async def holdings(call: Call, _: Arguments) -> Shortenable:
    """Units and NAVs. Kite's `pnl` here can be a false 0: insights allocation has the true one."""
    rows = await call.kite.fund_holdings()
    note = _correction(Listing.of(FundHolding, rows))
    return main_fields.FUND_HOLDINGS.of(rows).changed(
        lambda result: NotedResult(result, note) if note else result
    )


@tool.mode("orders")
async def orders(call: Call, _: Arguments) -> Shortenable:
    """The last seven days' orders."""
    return main_fields.FUND_ORDERS.of(await call.kite.fund_orders())


@tool.mode("sips")
async def sips(call: Call, _: Arguments) -> Shortenable:
    """Systematic investment plans."""
    return main_fields.SIPS.of(await call.kite.fund_sips())


def _correction(folios: Listing[FundHolding]) -> str | None:
    """None if Kite's `pnl` is right in every row."""
    values = [(row, value_fund([row])) for row in folios]
    wrong = [
        f"{plain(row.fund or row.tradingsymbol, 60)} {_in_words(it.pnl)}"
        for row, it in values
        if it.pnl is None or abs(it.pnl - (row.reported_pnl or 0)) > 1
    ]
    if not wrong:
        return None
    named = "; ".join(wrong[:_MOST_NAMED]) + "; …" * (len(wrong) > _MOST_NAMED)
    total = total_of([it for _, it in values]).pnl
    return (
        f"Kite's `pnl` is not to be used in {counted(len(wrong), 'row')}. From units, average "
        f"price and NAV, the P&L is: {named}. Over all rows with a known cost it is "
        f"{_in_words(total)}. insights mode=allocation has each fund's."
    )


def _in_words(pnl: Rupees) -> str:
    return "unknown" if pnl is None else signed_rupees(pnl)
