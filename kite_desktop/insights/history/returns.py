"""XIRR on shares and funds, beside what the same cash flows would have made in a benchmark."""

import asyncio
import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput, LoginRequired, UserError
from kite_desktop.base.text import plain
from kite_desktop.broker.candles import named
from kite_desktop.broker.models.row import Row
from kite_desktop.candles.series import day_of
from kite_desktop.catalog.instrument import split_id
from kite_desktop.finance.rupees import rounded
from kite_desktop.history.records import Records
from kite_desktop.history.service import History
from kite_desktop.insights.history.frame import lots_standing, study
from kite_desktop.insights.report import Report

Flows = list[tuple[date, float]]  # money paid is negative
Closes = list[tuple[date, float]]  # oldest first

_SHORTEST = timedelta(days=365)  # 10% in two days is billions of percent a year
_USUAL_HOLDINGS = 30
_METHOD = (
    "Percent a year on purchases, sales and known dividends of shares and funds, before charges; "
    "null for under a year. It leaves out cash, intraday, F&O and the incomplete. The benchmark is "
    "a price, without dividends."
)


@dataclass(frozen=True)
class _Investment:
    flows: Flows
    value: float
    valued_on: date

    def figures(self, closes: Closes | None) -> Row:
        in_benchmark = self._value_in(closes) if closes else None
        return {
            "value": rounded(self.value),
            "gain": rounded(self.value + sum(amount for _, amount in self.flows)),
            "xirr": self._xirr(self.value),
            "benchmark_xirr": None if in_benchmark is None else self._xirr(in_benchmark),
        }

    def _value_in(self, closes: Closes) -> float | None:
        """None if the benchmark is younger than the first purchase."""
        days = [day for day, _ in closes]
        if min(self.flows)[0] < days[0]:
            return None

        def close_on(day: date) -> float:
            return closes[bisect.bisect_right(days, day) - 1][1]

        return close_on(self.valued_on) * sum(-paid / close_on(day) for day, paid in self.flows)

    def _xirr(self, value: float) -> float | None:
        import pyxirr

        if self.valued_on - min(self.flows)[0] < _SHORTEST:
            return None
        rate = pyxirr.xirr([*self.flows, (self.valued_on, value)], silent=True)
        return None if rate is None else rounded(100 * rate)


async def returns(history: History, account: Account, report: Report, benchmark: str) -> Row:
    investments, standing = await study(history, account, report, lambda it: _gather(it, report))
    whole = await asyncio.to_thread(_together, investments.values()) if investments else None
    closes = None
    if whole:
        closes = await report.read("benchmark", _closes(account, benchmark, whole.flows[0][0]))
    else:
        report.missing["xirr"] = "It needs tradebooks back to the first purchase, and prices."

    def finish() -> Row:
        held = [name for name, it in investments.items() if it.value]
        held.sort(key=lambda name: -investments[name].value)
        shown = held[: report.limit(_USUAL_HOLDINGS)]
        rows = [{"symbol": name, **investments[name].figures(closes)} for name in shown]
        body = {
            "from_date": str(whole.flows[0][0]) if whole else None,
            "to_date": str(whole.valued_on) if whole else None,
            "benchmark": benchmark,
            **(whole.figures(closes) if whole else {"xirr": None, "benchmark_xirr": None}),
            "by_holding": report.listed("by_holding", rows, _USUAL_HOLDINGS, out_of=len(held)),
            **standing,
        }
        return report.finish(body, _METHOD)

    return await asyncio.to_thread(finish)


def _gather(records: Records, report: Report) -> tuple[dict[str, _Investment], Row]:
    priced_on = records.checks[0].holdings.day if records.checks else records.today
    investments, doubted = {}, dict(records.faults)
    for name, flows in records.results.cash_flows().items():
        quantity, price = records.results.positions[name].quantity, records.price_of(name)
        if name in doubted:
            continue
        if quantity and not price:
            doubted[name] = "no holding gives its price"
            continue
        last_day = max(flows)[0]
        valued_on = max(priced_on, last_day) if quantity else last_day
        investments[name] = _Investment(flows, quantity * (price or 0), valued_on)
    if not records.checks and any(it.quantity for it in records.results.positions.values()):
        investments = {}  # only what was sold is known, which is no measure of the account
    return investments, lots_standing(records, report, doubted)


def _together(investments: Iterable[_Investment]) -> _Investment:
    by_day: defaultdict[date, float] = defaultdict(float)
    value, valued_on = 0.0, date.min
    for investment in investments:
        value, valued_on = value + investment.value, max(valued_on, investment.valued_on)
        for day, amount in investment.flows:
            by_day[day] += amount
    return _Investment(sorted(by_day.items()), value, valued_on)


async def _closes(account: Account, benchmark: str, since: date) -> Closes:
    if not await account.current_login():
        raise UserError("Its prices need a login to Kite.")
    lookup = await account.catalog.lookup_when_ready()
    spelt = lookup.index.quote_id(benchmark) if lookup.index else None
    if not (instrument := lookup.find(*split_id(spelt or benchmark))):
        raise InvalidInput(f"{plain(benchmark, 60)} was not found. Try market search.")
    days = since - timedelta(days=10), account.clock.today()
    try:
        candles = await account.candles.between(instrument.instrument_token, *days)
    except LoginRequired as error:
        raise UserError("Its prices need a login to Kite.") from error
    return [(day_of(it), close) for it in candles if (close := named(it)["close"])]
