"""Realised profit and loss: by class and by month, with its charges and dividends."""

from collections import defaultdict
from datetime import date

from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.history.coverage import Days
from kite_desktop.history.records import Records
from kite_desktop.history.results import Period
from kite_desktop.history.statement import Topic
from kite_desktop.insights.history.frame import realised_standing
from kite_desktop.insights.report import Report

_USUAL_CLASSES: dict[str, Topic] = {
    "intraday": "shares",
    "short_term": "shares",
    "long_term": "shares",
    "fno": "fno",
}
_METHOD = "Realised, by the day of the sale. Net is gross less charges, without dividends."


def realised_pnl(records: Records, report: Report, first: date | None, last: date | None) -> Row:
    days = _days(records, first, last)
    period = records.period(days)
    is_known = any(records.coverage.covered(it, days) for it in records.segments)

    by_class: dict[str, float | None] = {
        name: 0.0 if records.coverage.covered(topic, days) else None
        for name, topic in _USUAL_CLASSES.items()
    }
    gross: defaultdict[str, float] = defaultdict(float)
    for month, gain_class, profit in period.gains("sum(profit)", "substr(day, 1, 7), class"):
        by_class[gain_class] = (by_class.get(gain_class) or 0) + profit
        gross[month] += profit

    charges: defaultdict[str, float] = defaultdict(float)
    on_trades, is_estimate = 0.0, False
    for month, _, is_for_trading, amount, is_estimated in period.charges():
        charges[month] += amount
        on_trades += amount * is_for_trading
        is_estimate |= bool(is_estimated)
    months = [
        {"month": month, **_net(gross[month], charges[month])}
        for month in sorted({*gross, *charges}, reverse=True)
    ]
    totals = _net(sum(gross.values()), sum(charges.values()))
    totals["of_which_dp_and_other_debits"] = rounded(sum(charges.values()) - on_trades)
    if by_class["fno"] is None:
        report.missing["fno"] = "No F&O tradebook or tax P&L covers these days."

    body = {
        "from_date": str(days.first),
        "to_date": str(days.last),
        "by_class": {name: rounded(profit) for name, profit in by_class.items()},
        **(totals if is_known or months else dict.fromkeys(totals)),
        "charges_are_estimated": is_estimate,
        "dividends": _dividends(records, report, days, period),
        "by_month": report.listed("by_month", months, 25),
        **_extremes(report, period),
        **realised_standing(records, report, days, period),
    }
    return report.finish(body, _METHOD)


def _days(records: Records, first: date | None, last: date | None) -> Days:
    """By default, all that history has: a day recorded in part is not covered, but has trades."""
    last = min(last or records.today, records.today)
    first = first or min(
        filter(None, (records.coverage.first_day, records.results.first_trade, last))
    )
    if first > last:
        raise InvalidInput("Invalid arguments: from_date: must not be after to_date or today.")
    if first.year < 1980:
        raise InvalidInput("Invalid arguments: from_date and to_date must be in 1980 or later.")
    return Days(first, last)


def _net(gross: float, charges: float) -> Row:
    gross, charges = round(gross, 2), round(charges, 2)
    return {"gross": rounded(gross), "charges": rounded(charges), "net": rounded(gross - charges)}


def _dividends(records: Records, report: Report, days: Days, period: Period) -> float | None:
    covered = records.coverage.covered("dividends", days)
    if records.coverage.gaps("dividends", days):
        have = f"only {', '.join(map(str, covered[-3:]))}" if covered else "none of these days"
        report.missing["dividends"] = f"They come from the tax P&L, which covers {have}."
    return rounded(period.dividends()) if covered else None


def _extremes(report: Report, period: Period) -> Row:
    ranked = sorted(period.gains("sum(profit)", "security"), key=lambda row: -abs(row[1]))
    most = report.limit(5)
    return {
        name: [
            {"symbol": symbol, "gross": rounded(profit)}
            for symbol, profit in [row for row in ranked if row[1] * sign > 0][:most]
        ]
        for name, sign in (("winners", 1), ("losers", -1))
    }
