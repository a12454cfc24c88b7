"""What every report on history shares: how it is run, and how far it can be trusted."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.history.coverage import Days, Gap
from kite_desktop.history.live import live_holdings
from kite_desktop.history.records import Records
from kite_desktop.history.results import Period
from kite_desktop.history.service import History
from kite_desktop.history.statement import Topic
from kite_desktop.insights.report import Report

T = TypeVar("T")

_IMPORT = "The user imports Console's downloads on Kite Desktop's History page."
_MEND = (
    "The user can import earlier tradebooks or the tax P&L, or add an opening lot, a split or a "
    "bonus on the History page."
)


async def study(
    history: History, account: Account, report: Report, work: Callable[[Records], T]
) -> T:
    """With a login, the lots are checked against Kite's holdings."""
    live = await report.read("holdings", live_holdings(history, account))
    if live:
        report.shows(account, Figure.HOLDINGS_VALUE)
    return await history.study(account, work, live)


def realised_standing(records: Records, report: Report, days: Days, period: Period) -> Row:
    """For a report on what was sold in those days."""
    left_out = period.lot_sales
    incomplete = [
        {"symbol": name, "problem": records.faults[name], "sales_left_out": rounded(value)}
        for name, value in left_out.items()
        if value or name in records.mismatched
    ]
    if contracts := records.unclosed_contracts(days):
        report.missing["expired_contracts"] = (
            f"{plain(', '.join(contracts), 200)} expired with no closing trade in the fills, so "
            "their result is left out. The tax P&L has it."
        )
    if unvalued := records.results.unvalued:
        report.missing["unvalued"] = (
            f"Fills of {plain(', '.join(unvalued), 200)} have no price or lot size, so they are "
            "left out. The tax P&L has their result."
        )
    is_covered = any(records.coverage.covered(it, days) for it in records.segments)
    is_checked = records.are_lots_checked() if left_out else is_covered
    coverage = _coverage(records, report, records.segments, days, by_fills=False)
    return coverage | _trust(records, report, incomplete, is_checked=is_checked)


def lots_standing(records: Records, report: Report, doubted: dict[str, str]) -> Row:
    """For a report on what is held, which needs every fill since the first."""
    segments = [it for it in records.segments if it in ("shares", "funds")]
    days = Days(records.coverage.first_day or records.today, records.today)
    incomplete = [{"symbol": name, "problem": problem} for name, problem in doubted.items()]
    coverage = _coverage(records, report, segments, days, by_fills=True)
    return coverage | _trust(records, report, incomplete, is_checked=records.are_lots_checked())


def _coverage(
    records: Records, report: Report, topics: Iterable[Topic], days: Days, *, by_fills: bool
) -> Row:
    coverage, downloads = {}, []
    for topic in topics:
        covered = records.coverage.covered(topic, days, by_fills=by_fills)
        gaps = records.coverage.gaps(topic, days, by_fills=by_fills)
        coverage[topic] = {
            name: report.listed(f"coverage.{topic}.{name}", list(map(str, reversed(spans))), 5)
            for name, spans in (("covered", covered), ("gaps", gaps))
        }
        if gaps:
            downloads.append(Gap(topic, Days(gaps[0].first, gaps[-1].last)).download)
    if downloads:
        needed = "; ".join(downloads)
        report.missing["days"] = f"Trades in the gaps may be missing. Needed: {needed}. {_IMPORT}"
    if others := {it.heading.client_id for it in records.contents.set_aside}:
        report.missing["imports"] = f"Files of client {others.pop()} are not this account's."
    return {"coverage": coverage}


def _trust(records: Records, report: Report, incomplete: list[Row], *, is_checked: bool) -> Row:
    if not is_checked:
        why = (
            f"History stops short of {records.checks[0].holdings}"
            if records.checks
            else "There is no login and no holdings statement"
        )
        report.missing["check"] = f"{why}, so lots are unchecked and a cost may be wrong."
    if incomplete:
        report.missing["incomplete"] = _MEND
    return {"checked": is_checked, "incomplete": report.listed("incomplete", incomplete, 60)}
