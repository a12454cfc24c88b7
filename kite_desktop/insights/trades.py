"""Past fills from the local record, with the days that it can speak for."""

from datetime import date, datetime, timedelta
from itertools import groupby

from kite_desktop.accounts.account import Account
from kite_desktop.base.clock import IST
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import counted
from kite_desktop.broker.market_hours import EQUITY_CLOSE, LAST_CLOSE
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded, total
from kite_desktop.history.fills import Owner
from kite_desktop.history.recorder import MARGIN, Recorder
from kite_desktop.insights.report import Report

_USUAL_SPAN = timedelta(days=30)
_LONGEST_SPAN = timedelta(days=3660)
_USUAL_FILLS = 15
_LEVELS = ("full", "full_for_nse_and_bse", "partial", "none")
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
    answer, today = Report(account.clock, top), account.clock.today()
    first, last = _span(first, last, today)
    owner = Owner(account.name, (await account.require_login()).user_id)
    if last >= today - timedelta(days=1):  # yesterday's can outlast midnight
        await answer.read("latest_fills", account.kite.trades())
    extract = await recorder.extract(owner, first, last, top or _USUAL_FILLS)

    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    levels = {day: _level(day, extract.readings.get(day)) for day in days}
    spans: dict[str, list[str]] = {level: [] for level in _LEVELS}
    for level, run in groupby(reversed(days), levels.__getitem__):
        end, *earlier = run
        spans[level].append(f"{earlier[-1]} to {end}" if earlier else str(end))
    if gaps := sum(level in ("partial", "none") for level in levels.values()):
        lacking = f"{gaps} of {counted(len(days), 'day')}"
        answer.missing["days"] = f"The record lacks some or all of {lacking}. {_ELSEWHERE}"

    sums = sorted(extract.sums, key=lambda row: -(row["value"] or 0))
    count = sum(row["fills"] for row in sums)
    for row in sums:
        row |= {"price": rounded(row["price"], 4), "value": rounded(row["value"])}
    if unvalued := sum(row["value"] is None for row in sums):
        answer.missing["values"] = f"No price or contract multiplier for {unvalued} of the sums."

    def value(side: str) -> float | None:
        values = (row["value"] for row in sums if row["side"] == side)
        return total(*values) if extract.readings else None

    body = {
        "from_date": first.isoformat(),
        "to_date": last.isoformat(),
        "record_starts": extract.first_day,
        "coverage": {it: answer.listed(f"coverage.{it}", spans[it], 12) for it in _LEVELS},
        "fill_count": count if extract.readings else None,
        "bought_value": value("BUY"),
        "sold_value": value("SELL"),
        "by_instrument": answer.listed("by_instrument", sums, 15),
        "latest_fills": answer.listed("latest_fills", extract.latest, _USUAL_FILLS, out_of=count),
    }
    return answer.finish(body, _METHOD, for_more="Set top, or narrow the dates, for more.")


def _span(first: date | None, last: date | None, today: date) -> tuple[date, date]:
    last = min(last or today, today)
    if last.year < 2000:
        raise InvalidInput("Invalid arguments: to_date: must be in 2000 or later.")
    first = first or last - _USUAL_SPAN
    if first > last:
        raise InvalidInput("Invalid arguments: from_date: must not be after to_date or today.")
    if last - first > _LONGEST_SPAN:
        raise InvalidInput("Invalid arguments: from_date: must be within ten years of to_date.")
    return first, last


def _level(day: date, read_at: datetime | None) -> str:
    if not read_at:
        return "none"
    for level, close in (("full", LAST_CLOSE), ("full_for_nse_and_bse", EQUITY_CLOSE)):
        if read_at >= datetime.combine(day, close, IST) + MARGIN:
            return level
    return "partial"
