"""The figures of the `pnl` view."""

from typing import Any

from kite_desktop.arguments.types import Arguments, Day
from kite_desktop.insights.history.frame import study
from kite_desktop.insights.history.pnl import realised_pnl
from kite_desktop.insights.report import Report
from kite_desktop.server.call import Call

_MOST_MONTHS = 600
_MOST_NAMED = 5


class Dates(Arguments):
    from_date: Day | None = None
    to_date: Day | None = None


async def realised(call: Call, arguments: Dates) -> dict[str, Any]:
    """What `history pnl` gives, with every month as a row of `data`."""
    report = Report(call.account.clock, _MOST_MONTHS)
    days = arguments.from_date, arguments.to_date
    pnl = await study(
        call.services.history, call.account, report, lambda it: realised_pnl(it, report, *days)
    )
    incomplete = pnl.pop("incomplete")
    return {name: pnl[name] for name in pnl if name not in ("by_month", "missing", "cut")} | {
        "data": pnl["by_month"],
        "winners": pnl["winners"][:_MOST_NAMED],
        "losers": pnl["losers"][:_MOST_NAMED],
        "left_out": [row["symbol"] for row in incomplete if row["sales_left_out"]],
        "caveats": pnl["missing"],
    }
