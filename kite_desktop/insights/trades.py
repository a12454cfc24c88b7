"""Past fills from the local record, with the days that it can speak for."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby
from typing import get_args

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import counted
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.history.fills import Owner, RecordedFill, SideTotal
from kite_desktop.history.recorder import Completeness, Recorder, completeness
from kite_desktop.insights.report import Report

_USUAL_SPAN = timedelta(days=30)
_LONGEST_SPAN = timedelta(days=3660)
_USUAL_FILLS = 15
_LEVELS = get_args(Completeness)
_METHOD = (
    "Kite forgets fills each night, so these are the ones that Kite Desktop saw. Coverage: full "
    "was read after every market closed; full_for_nse_and_bse may lack evening commodity and "
    "currency fills; partial was read during the day; none includes weekends and holidays. "
    "Values are turnover in rupees before charges, not profit."
)
_ELSEWHERE = (
    "No fill on such a day does not mean no trade: the tradebook in Zerodha Console has all."
)


async def trades(
    account: Account, recorder: Recorder, first: date | None, last: date | None, top: int | None
) -> Row:
    report, today = Report(account.clock, top), account.clock.today()
    report.shows(account, Figure.CONTRACT_SIZES)
    first, last = days_asked(first, last, today)
    owner = Owner(account.name, (await account.require_login()).user_id)
    if last >= today - timedelta(days=1):  # yesterday's can outlast midnight
        await report.read("latest_fills", account.kite.trades())
    extract = await recorder.extract(owner, first, last, top or _USUAL_FILLS)

    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    levels = {day: completeness(day, extract.readings.get(day)) for day in days}
    spans: dict[str, list[str]] = {level: [] for level in _LEVELS}
    for level, run in groupby(reversed(days), levels.__getitem__):
        end, *earlier = run
        spans[level].append(f"{earlier[-1]} to {end}" if earlier else str(end))
    if gaps := sum(level in ("partial", "none") for level in levels.values()):
        lacking = f"{gaps} of {counted(len(days), 'day')}"
        report.missing["days"] = f"The record lacks some or all of {lacking}. {_ELSEWHERE}"

    totals = sorted(extract.totals, key=lambda it: -(it.value or 0))
    count = sum(it.fills for it in totals)
    is_recorded = any(level != "none" for level in levels.values())
    if unvalued := sum(it.value is None for it in totals):
        report.missing["values"] = f"No price or contract multiplier for {unvalued} of the sums."

    def value(side: str) -> float | None:
        values = [it.value for it in totals if it.side == side]
        is_known = is_recorded and None not in values
        return rounded(sum(filter(None, values), Decimal(0))) if is_known else None

    latest = list(map(_fill_row, extract.latest))
    body = {
        "from_date": first.isoformat(),
        "to_date": last.isoformat(),
        "record_starts": min(extract.readings).isoformat() if extract.readings else None,
        "coverage": {it: report.listed(f"coverage.{it}", spans[it], 12) for it in _LEVELS},
        "fill_count": count if is_recorded else None,
        "bought_value": value("BUY"),
        "sold_value": value("SELL"),
        "by_instrument": report.listed("by_instrument", list(map(_total_row, totals)), 15),
        "latest_fills": report.listed("latest_fills", latest, _USUAL_FILLS, out_of=count),
    }
    return report.finish(body, _METHOD, for_more="Set top, or narrow the dates, for more.")


def days_asked(first: date | None, last: date | None, today: date) -> tuple[date, date]:
    """By default the last 30. Raises InvalidInput."""
    last = min(last or today, today)
    if last.year < 2000:
        raise InvalidInput("Invalid arguments: to_date: must be in 2000 or later.")
    first = first or last - _USUAL_SPAN
    if first > last:
        raise InvalidInput("Invalid arguments: from_date: must not be after to_date or today.")
    if last - first > _LONGEST_SPAN:
        raise InvalidInput("Invalid arguments: from_date: must be within ten years of to_date.")
    return first, last


def _total_row(side: SideTotal) -> Row:
    return side._asdict() | {"price": rounded(side.price, 4), "value": rounded(side.value)}


def _fill_row(fill: RecordedFill) -> Row:
    shown = ("day", "time", "id", "side", "product", "quantity", "price", "order_id")
    return {name: getattr(fill, name) for name in shown} | {"price": rounded(fill.price, 4)}
