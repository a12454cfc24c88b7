"""What was proposed on a profile, by whom, and how it ended."""

from collections import Counter
from datetime import date, datetime, time, timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.clock import IST
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row
from kite_desktop.insights.report import Report
from kite_desktop.insights.trades import days_asked
from kite_desktop.trading.journal.store import Filter, Journal

_MOST = 20_000
_USUAL = 25
_METHOD = "Newest first, from Kite Desktop's journal. Orders placed elsewhere are not in it."


async def proposals(
    journal: Journal,
    account: Account,
    report: Report,
    days: tuple[date | None, date | None],
    status: str | None,
) -> Row:
    first, last = days_asked(*days, account.clock.today())
    since, until = (datetime.combine(day, time(), IST) for day in (first, last + timedelta(1)))
    statuses = (status,) if status else ()
    lines = await journal.lines(Filter("", account.name, statuses, (since, until)), _MOST)
    if len(lines) == _MOST:
        report.missing["count"] = f"Only the latest {_MOST} are counted. Narrow the dates."
    rows = [
        {
            "approval_id": line.id,
            "at": f"{line.created_at:%Y-%m-%d %H:%M}",
            "client": line.client,
            "proposal": line.headline,
            "status": line.status,
            "outcome": plain(line.summary, 160),
        }
        for line in lines[: report.limit(_USUAL)]
    ]
    body = {
        "from_date": str(first),
        "to_date": str(last),
        "count": len(lines),
        "by_status": dict(Counter(line.status for line in lines).most_common()),
        "proposals": report.listed("proposals", rows, _USUAL, out_of=len(lines)),
    }
    return report.finish(body, _METHOD, for_more="Set top or status, or narrow the dates.")
