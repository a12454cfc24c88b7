"""A year's gains by class and rate, and an estimate of the tax on them."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import json_number, rounded, to_paise
from kite_desktop.history.coverage import Days
from kite_desktop.history.records import Records
from kite_desktop.history.results import Period
from kite_desktop.history.tax import ALLOWANCES, Estimate, Losses, TaxableGains, Year, percents_on
from kite_desktop.insights.history.frame import realised_standing
from kite_desktop.insights.history.harvest import harvest
from kite_desktop.insights.report import Report

_CAPITAL = ("short_term", "long_term")
_BUSINESS = "class NOT IN ('short_term', 'long_term', 'other')"
_METHOD = (
    "An estimate on this account's listed shares and equity funds, not what the user owes. It "
    "assumes a resident individual with no surcharge, rebate or unused basic exemption, and the "
    "whole allowance. Other classes are gains alone. See help /history/tax."
)


def tax_report(records: Records, report: Report, year: Year | None, brought_forward: Losses) -> Row:
    year = year or Year.of(records.today)
    if year.first_day > records.today:
        raise InvalidInput(f"Invalid arguments: year: {year} has not begun.")
    days = Days(year.first_day, min(year.last_day, records.today))
    period = records.period(days)

    sums: defaultdict[tuple[str, Decimal | None], list[float]] = defaultdict(lambda: [0.0] * 3)
    columns = "sum(profit), sum(profit - exempt), sum(deductible)"
    for gain_class, day, *amounts in period.gains(columns, "class, day"):
        percents = percents_on(date.fromisoformat(day)) if gain_class in _CAPITAL else None
        key = gain_class, getattr(percents, gain_class, None)
        sums[key] = [so_far + more for so_far, more in zip(sums[key], amounts, strict=True)]

    allowance = ALLOWANCES.get(year.starts_in)
    gains, taxable = [], TaxableGains({}, {}, brought_forward, allowance or Decimal(0))
    for (gain_class, percent), (profit, after_2018, charges) in sums.items():
        row: Row = {"class": gain_class, "gain": rounded(profit)}
        gains.append(row)
        if gain_class in _CAPITAL:
            row |= {"rate": percent and json_number(percent), "charges": rounded(charges)}
            row["taxable"] = rounded(amount := to_paise(after_2018) - to_paise(charges))
            if percent:
                getattr(taxable, gain_class)[percent] = amount

    is_known = bool(gains or records.coverage.covered("shares", days))
    if not allowance:
        report.missing["estimate"] = f"Kite Desktop has no tax rates for {year}."
    estimate = taxable.estimate() if allowance and is_known else None
    is_running = estimate and year == Year.of(records.today)
    body = {
        "year": str(year),
        "gains": gains,
        **(_estimate(estimate) if estimate else {"estimated_tax": None}),
        "turnover": _turnover(period),
        "flags": report.listed("flags", _flags(period), 8),
        "harvest": harvest(records, report, taxable) if is_running else None,
        **realised_standing(records, report, days, period),
    }
    return report.finish(body, _METHOD)


def _estimate(estimate: Estimate) -> Row:
    def each(losses: Losses) -> Row:
        return {name: rounded(amount) for name, amount in losses._asdict().items()}

    return {
        "losses_set_off": each(estimate.set_off),
        "losses_carried_forward": each(estimate.carried_forward),
        "allowance_left": rounded(estimate.allowance_left),
        "taxed": [
            {"class": gain_class, "rate": json_number(percent), "amount": rounded(amount)}
            for gain_class in _CAPITAL
            for percent, amount in getattr(estimate, gain_class).items()
            if amount
        ],
        "of_which_cess": rounded(estimate.cess),
        "estimated_tax": rounded(estimate.total),
    }


def _turnover(period: Period) -> Row:
    """Accountants add each trade's absolute result. Console's summary nets each symbol first."""
    turnover: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    columns = "sum(turnover), abs(sum(profit))"
    for gain_class, _, by_trade, by_symbol in period.gains(columns, "class, security", _BUSINESS):
        turnover[gain_class][0] += by_trade
        turnover[gain_class][1] += by_symbol
    return {
        gain_class: {"by_trade": rounded(by_trade), "by_symbol": rounded(by_symbol)}
        for gain_class, (by_trade, by_symbol) in turnover.items()
    }


def _flags(period: Period) -> list[Row]:
    flagged = period.gains("sum(profit)", "flag, security", "flag IS NOT NULL")
    return [{"symbol": name, "flag": flag, "gain": rounded(gain)} for flag, name, gain in flagged]
