"""What selling today would do to this year's tax. A sale can't choose its lot: the oldest goes."""

import math
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded, to_paise
from kite_desktop.history.records import Records
from kite_desktop.history.results import OpenLot
from kite_desktop.history.tax import (
    Percents,
    TaxableGains,
    grandfathered_cost,
    long_term_from,
    percents_on,
)
from kite_desktop.insights.report import Report


class _Sale(NamedTuple):
    quantity: float = 0.0
    short_term: float = 0.0
    long_term: float = 0.0


def harvest(records: Records, report: Report, taxable: TaxableGains) -> Row | None:
    today, percents = records.today, percents_on(records.today)
    if not (percents and records.checks):
        report.missing["harvest"] = "It needs prices, from a login or a holdings statement."
        return None
    prices = {
        name: price
        for name, position in records.results.positions.items()
        if position.is_equity and name not in records.doubted_lots
        if (price := records.price_of(name))
    }
    if doubted := len(records.doubted_lots):
        report.missing["harvest"] = f"It leaves out {doubted} with incomplete lots: see lots."
    before = taxable.estimate()

    def saving(*sales: _Sale) -> float | None:
        _, short_term, long_term = (to_paise(sum(it)) for it in zip(_Sale(), *sales, strict=True))
        after = taxable.plus(percents, short_term, long_term).estimate()
        return rounded(before.total - after.total)

    losses, free = {}, {}
    for name, lots in records.results.lots(prices).items():
        steps = list(_steps(lots, prices[name], today))
        if (sale := _deepest_loss(steps, percents)).quantity:
            losses[name] = sale
        if (sale := _within(steps, float(before.allowance_left))).long_term > 0:
            free[name] = sale
    loss_rows: list[Row] = [
        _row(name, sale) | {"saves": saving(sale)} for name, sale in losses.items()
    ]
    loss_rows.sort(key=lambda row: (-row["saves"], row["short_term"] + row["long_term"]))
    free_rows = sorted(map(_row, free, free.values()), key=lambda row: -row["long_term"])
    return {
        "priced_by": str(records.checks[0].holdings),
        "losses": report.listed("harvest.losses", loss_rows, 10),
        "all_losses_save": saving(*losses.values()),
        "gains_within_allowance": report.listed("harvest.gains_within_allowance", free_rows, 5),
        "note": "Each row stands alone. Buying back on the same day harvests nothing.",
    }


def _steps(lots: list[OpenLot], price: float, today: date) -> Iterator[tuple[float, float, bool]]:
    """For each lot that can be sold today: its quantity, the gain on one, and if it's long-term."""
    for lot in lots:
        if lot.day < today:
            cost = grandfathered_cost(lot.price, lot.value_in_2018, price)
            yield lot.quantity, price - cost, long_term_from(lot.day) <= today


def _deepest_loss(steps: list[tuple[float, float, bool]], percents: Percents) -> _Sale:
    """The sale that books the most loss, weighing each class by its rate."""
    short_rate, long_rate = map(float, percents)
    best, lowest = _Sale(), 0.0
    sold = short_term = long_term = 0.0
    for quantity, gain, is_long_term in steps:
        sold += quantity
        if is_long_term:
            long_term += quantity * gain
        else:
            short_term += quantity * gain
        if (weighed := short_term * short_rate + long_term * long_rate) < lowest:
            best, lowest = _Sale(sold, short_term, long_term), weighed
    return best


def _within(steps: list[tuple[float, float, bool]], allowance: float) -> _Sale:
    """The largest sale of long-term lots whose gain the allowance covers."""
    sold = gained = 0.0
    for quantity, gain, is_long_term in steps:
        if not is_long_term:
            break
        taken = min(quantity, math.floor((allowance - gained) / gain)) if gain > 0 else quantity
        sold, gained = sold + taken, gained + taken * gain
        if taken < quantity:
            break
    return _Sale(sold, 0.0, gained)


def _row(name: str, sale: _Sale) -> Row:
    gains = {"short_term": rounded(sale.short_term), "long_term": rounded(sale.long_term)}
    return {"symbol": name, "sell": rounded(sale.quantity, 4), **gains}
