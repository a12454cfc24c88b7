"""Zerodha's charges by date, and an estimate of a day's contract note from them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Literal

from kite_desktop.finance.rupees import to_paise
from kite_desktop.history.statement import Fill

Tariff = Literal[
    "delivery",
    "equity_etf",
    "debt",
    "fund",
    "intraday",
    "futures",
    "options",
    "commodity_futures",
    "commodity_options",
    "currency_futures",
    "currency_options",
]
Leg = tuple[Tariff, str, bool]  # with the exchange, and whether it was a purchase

_ZERO = Decimal(0)
_MOST_BROKERAGE = Decimal(20)  # an order
_GST = Decimal("0.18")
_LONG_AGO = date.min

# In percent of the value traded. A row changes only what it names, from its day on. The first of
# each tariff also stands in for earlier years. Options' brokerage is a flat ₹20.
_RATES: tuple[tuple[date, Tariff, str], ...] = (
    (_LONG_AGO, "delivery", "stt_buy 0.1 stt_sell 0.1 nse 0.00332 bse 0.00375 stamp 0.015"),
    (_LONG_AGO, "equity_etf", "stt_sell 0.001 nse 0.00332 bse 0.00375 stamp 0.015"),
    (_LONG_AGO, "debt", "nse 0.00332 bse 0.00375 stamp 0.015"),
    (_LONG_AGO, "fund", "sebi 0 stamp 0.005"),
    (_LONG_AGO, "intraday", "brokerage 0.03 stt_sell 0.025 nse 0.00332 bse 0.00375 stamp 0.003"),
    (_LONG_AGO, "futures", "brokerage 0.03 stt_sell 0.01 nse 0.00193 stamp 0.002"),
    (_LONG_AGO, "options", "brokerage inf stt_sell 0.05 nse 0.05 bse 0.0325 stamp 0.003"),
    (_LONG_AGO, "commodity_futures", "brokerage 0.03 stt_sell 0.01 nse 0.0021 stamp 0.002"),
    (_LONG_AGO, "commodity_options", "brokerage inf stt_sell 0.05 nse 0.0418 stamp 0.003"),
    (_LONG_AGO, "currency_futures", "brokerage 0.03 nse 0.00035 stamp 0.0001"),
    (_LONG_AGO, "currency_options", "brokerage inf nse 0.0311 stamp 0.0001"),
    (date(2023, 4, 1), "futures", "stt_sell 0.0125"),
    (date(2023, 4, 1), "options", "stt_sell 0.0625"),
    (date(2024, 10, 1), "delivery", "nse 0.00307"),
    (date(2024, 10, 1), "equity_etf", "nse 0.00307"),
    (date(2024, 10, 1), "debt", "nse 0.00307"),
    (date(2024, 10, 1), "intraday", "nse 0.00307"),
    (date(2024, 10, 1), "futures", "stt_sell 0.02 nse 0.00183"),
    (date(2024, 10, 1), "options", "stt_sell 0.1 nse 0.03553"),
    (date(2026, 4, 1), "futures", "stt_sell 0.05"),
    (date(2026, 4, 1), "options", "stt_sell 0.15"),
)
# In rupees with GST, for each security sold from the demat account on a day.
_DP_CHARGES = ((_LONG_AGO, Decimal("15.93")), (date(2024, 6, 1), Decimal("15.34")))


@dataclass(frozen=True)
class Rates:
    """Fractions of the value traded."""

    brokerage: Decimal = _ZERO
    stt_buy: Decimal = _ZERO
    stt_sell: Decimal = _ZERO
    nse: Decimal = _ZERO  # with IPFT; for commodities, the MCX's
    bse: Decimal = _ZERO
    sebi: Decimal = Decimal("0.000001")
    stamp: Decimal = _ZERO  # on purchases


def rates_on(day: date, tariff: Tariff) -> Rates:
    return _parsed(" ".join(row for since, of, row in _RATES if of == tariff and since <= day))


@cache
def _parsed(figures: str) -> Rates:
    words = figures.split()
    percents = dict(zip(words[::2], words[1::2], strict=True))
    return Rates(**{name: Decimal(percent) / 100 for name, percent in percents.items()})


def dp_charge(day: date) -> Decimal:
    return [amount for since, amount in _DP_CHARGES if since <= day][-1]


@dataclass(frozen=True)
class Bill:
    total: Decimal
    # For each leg, the fraction of its value that a capital gain may deduct: all but STT.
    deductible: dict[Leg, Decimal]


class ContractNote:
    """One day's trades in one segment. Brokerage goes by order, and rounding by day."""

    def __init__(self, day: date) -> None:
        self._day = day
        self._orders: defaultdict[Leg, defaultdict[Hashable, Decimal]] = defaultdict(
            lambda: defaultdict(Decimal)
        )

    def add(self, leg: Leg, order: Hashable, value: Decimal) -> None:
        self._orders[leg][order] += value

    def add_orders(self, tariff: Tariff, fills: Iterable[Fill]) -> None:
        """Where a spreadsheet has spoilt the ids, the fills of one second count as one order."""
        for fill in fills:
            orders = self._orders[tariff, fill.exchange, fill.is_buy]
            orders[fill.symbol, fill.order_id or fill.time] += fill.quantity * fill.price

    def add_deliveries(self, tariff: Tariff, fills: Iterable[Fill]) -> Decimal:
        """They pay no brokerage, so their orders don't matter. Gives the cash that they raise."""
        cash = _ZERO
        for fill in fills:
            value = fill.quantity * fill.price
            self._orders[tariff, fill.exchange, fill.is_buy][None] += value
            cash += -value if fill.is_buy else value
        return cash

    def bill(self) -> Bill:
        brokerage = exchange = sebi = stt = stamp = unrounded = _ZERO
        deductible = {}
        for leg, orders in self._orders.items():
            tariff, traded_on, is_buy = leg
            rates, value = rates_on(self._day, tariff), sum(orders.values(), _ZERO)
            if rates.brokerage:
                charged = (it * rates.brokerage for it in orders.values() if it)
                brokerage += sum(min(it, _MOST_BROKERAGE) for it in charged)
            fee = rates.bse if traded_on in ("BSE", "BFO") else rates.nse
            duty = rates.stamp if is_buy else _ZERO
            exchange += value * fee
            sebi += value * rates.sebi
            stamp += value * duty
            stt += value * (rates.stt_buy if is_buy else rates.stt_sell)
            deductible[leg] = (fee + rates.sebi) * (1 + _GST) + duty
            unrounded += value * deductible[leg]
        fees = to_paise(exchange) + to_paise(sebi)
        taxed = to_paise(brokerage) + fees
        total = taxed + to_paise(taxed * _GST) + _to_rupees(stamp) + _to_rupees(stt)
        as_billed = fees + to_paise(fees * _GST) + _to_rupees(stamp)
        scale = as_billed / unrounded if unrounded else _ZERO
        return Bill(total, {leg: round(rate * scale, 12) for leg, rate in deductible.items()})


def _to_rupees(amount: Decimal) -> Decimal:
    return amount.to_integral_value(ROUND_HALF_UP)
