"""The open lots: when each was bought, what it has gained, and when it turns long-term."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.history.long_term import SHORT_WAIT
from kite_desktop.history.records import Records
from kite_desktop.history.tax import long_term_from
from kite_desktop.insights.history.frame import lots_standing
from kite_desktop.insights.report import Report

_USUAL_LOTS = 40
_METHOD = "A day's purchases are one lot, and a sale takes the oldest. Gains are before charges."


class _Lot(NamedTuple):
    name: str
    day: date
    quantity: float
    cost: float


def open_lots(records: Records, report: Report, instruments: Sequence[str] | None) -> Row:
    results, today = records.results, records.today
    names = {name for name, it in results.positions.items() if it.segment in ("shares", "funds")}
    faults = records.faults
    if instruments:
        asked = {results.name_of(it.rpartition(":")[2], it): it for it in instruments}
        names &= asked.keys()
        faults = {name: problem for name, problem in faults.items() if name in asked}
    lots = [_Lot(*row) for row in results.lots_by_day(names)]
    prices = {name: records.price_of(name) for name in {lot.name for lot in lots}}
    if instruments and (unknown := [asked[name] for name in asked if name not in prices]):
        report.missing["instruments"] = f"History has no lot of {plain(', '.join(unknown), 200)}."
    if unpriced := sorted(name for name, price in prices.items() if not price):
        report.missing["prices"] = f"No price is known for {plain(', '.join(unpriced), 200)}."

    cost, soon = 0.0, []
    gains: defaultdict[str, float] = defaultdict(float)
    for lot in lots:
        if lot.name in records.proven_wrong:
            continue
        term = "other"
        if results.positions[lot.name].is_equity:
            wait = long_term_from(lot.day) - today
            term = "short_term" if wait.days > 0 else "long_term"
            if wait.days > 0 and wait <= SHORT_WAIT:
                soon.append(lot)
        cost += lot.cost
        if price := prices[lot.name]:
            gains[term] += lot.quantity * price - lot.cost

    def listed(name: str, lots: list[_Lot], usual: int) -> list[Row]:
        shown = lots[: report.limit(usual)]
        rows = [_row(records, lot, prices[lot.name]) for lot in shown]
        return report.listed(name, rows, usual, out_of=len(lots))

    body = {
        "priced_by": str(records.checks[0].holdings) if records.checks else None,
        "cost": rounded(cost) if lots else None,
        "gains": {term: rounded(gain) for term, gain in sorted(gains.items(), reverse=True)},
        "long_term_within_30_days": listed("long_term_within_30_days", sorted(soon, key=_day), 5),
        "lots": listed("lots", lots, _USUAL_LOTS),
        **lots_standing(records, report, faults),
    }
    return report.finish(body, _METHOD, for_more="Name instruments, or set top, for more.")


def _day(lot: _Lot) -> date:
    return lot.day


def _row(records: Records, lot: _Lot, price: float | None) -> Row:
    is_equity = records.results.positions[lot.name].is_equity
    row = {
        "symbol": lot.name,
        "bought": str(lot.day),
        "quantity": rounded(lot.quantity, 4),
        "price": rounded(lot.cost / lot.quantity, 4),
        "cost": rounded(lot.cost),
        "gain": rounded(lot.quantity * price - lot.cost) if price else None,
        "long_term_from": str(long_term_from(lot.day)) if is_equity else None,
    }
    return row | {"doubtful": True} if lot.name in records.doubted_lots else row
