"""Going through the fills day by day, for the gains, the charges and the lots that they leave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from kite_desktop.history.charges import Bill, ContractNote, Tariff, dp_charge
from kite_desktop.history.contracts import is_option
from kite_desktop.history.corrections import Correction
from kite_desktop.history.fifo import ZERO, Closed, Lot, Lots, net_day
from kite_desktop.history.statement import Fill, GainClass, Segment
from kite_desktop.history.tax import GRANDFATHERED_UNTIL, grandfathered_cost, long_term_from

_CONTRACT_TARIFFS: dict[Segment, tuple[Tariff, Tariff]] = {
    "fno": ("futures", "options"),
    "currency": ("currency_futures", "currency_options"),
    "commodity": ("commodity_futures", "commodity_options"),
}


class Gain(NamedTuple):
    """Sales matched to purchases. The profit is before charges."""

    day: date
    entry_day: date
    security: str
    segment: Segment
    gain_class: GainClass
    quantity: Decimal
    buy_value: Decimal
    sell_value: Decimal
    profit: Decimal
    turnover: Decimal
    exempt: Decimal = ZERO  # the part of the profit that grandfathering spares
    deductible: Decimal = ZERO  # charges
    source: Literal["console", "fills", "lots"] = "fills"  # only `lots` relies on earlier days
    lacks_2018_value: bool = False


class Charge(NamedTuple):
    day: date
    segment: Segment
    amount: Decimal
    is_for_trading: bool  # on a contract note, unlike a DP charge
    # It is Console's own figure only in a total over at least these days.
    exact_from: date = date.min
    exact_to: date = date.max


@dataclass
class Security:
    """All that is known of one share, fund or contract."""

    name: str
    segment: Segment
    isin: str
    is_equity: bool
    lots: Lots = field(default_factory=Lots)
    cash_flows: defaultdict[date, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    oversold: Decimal = ZERO
    has_unexplained_split: bool = False
    doubtful_until: date = date.min  # its sales up to this day may have met the wrong lots

    @cached_property
    def tariff(self) -> Tariff:
        if tariffs := _CONTRACT_TARIFFS.get(self.segment):
            return tariffs[is_option(self.name)]
        if self.segment == "funds":
            return "fund"
        if not self.is_equity:
            return "debt"
        return "equity_etf" if self.isin.startswith("INF") else "delivery"


class Replay:
    def __init__(self, securities: dict[str, Security]) -> None:
        self.gains: list[Gain] = []
        self.charges: list[Charge] = []
        self._securities = securities

    def correct(self, name: str, correction: Correction) -> None:
        security = self._securities[name]
        security.lots.correct(correction)
        if correction.price:
            security.cash_flows[correction.day] -= correction.quantity * correction.price

    def trade(self, day: date, fills_by_security: dict[str, list[Fill]]) -> None:
        notes: defaultdict[Segment, ContractNote] = defaultdict(lambda: ContractNote(day))
        deliveries: list[tuple[Security, Sequence[Fill]]] = []
        for name, fills in fills_by_security.items():
            security = self._securities[name]
            note, tariff = notes[security.segment], security.tariff
            if security.segment in _CONTRACT_TARIFFS:
                note.add_orders(tariff, fills)
                self._book(day, security, security.lots.trade(fills))
                continue
            delivered: Sequence[Fill] = fills
            if len(fills) > 1 and security.segment == "shares":
                intraday, delivered = net_day(fills)
                if intraday:
                    note.add_orders("intraday", intraday)
                    self._book(day, security, Lots().trade(intraday))
            if delivered:
                security.cash_flows[day] += note.add_deliveries(tariff, delivered)
                deliveries.append((security, delivered))

        # A lot's share of the charges is known only once the day's note is complete.
        bills = {segment: note.bill() for segment, note in notes.items()}
        self.charges += [Charge(day, segment, bill.total, True) for segment, bill in bills.items()]
        debited = 0
        for security, delivered in deliveries:
            if sold := _deliver(security, delivered, bills[security.segment]):
                self.gains += [_capital_gain(day, security, *each) for each in sold.items()]
                debited += security.segment == "shares"
        if debited:
            self.charges.append(Charge(day, "shares", debited * dp_charge(day), False))

    def _book(self, day: date, security: Security, closed: dict[date, Closed]) -> None:
        name, segment = security.name, security.segment
        kind: GainClass = "intraday" if segment == "shares" or segment == "funds" else segment
        for opened, it in closed.items():
            amounts = it.quantity, it.bought, it.sold, it.sold - it.bought, it.turnover
            self.gains.append(Gain(day, opened, name, segment, kind, *amounts))


def _deliver(security: Security, fills: Sequence[Fill], bill: Bill) -> dict[date, Closed]:
    """Add the purchases to its lots, and give the sales by the day of the lots that they took."""
    closed: defaultdict[date, Closed] = defaultdict(Closed)
    for fill in fills:
        price = fill.price
        charges = bill.deductible[security.tariff, fill.exchange, fill.is_buy]
        if fill.is_buy:
            security.lots.queue.append(Lot(fill.day, fill.quantity, price, charges, fill.isin))
            continue
        for lot, quantity in security.lots.take(fill.quantity):
            if not lot:
                security.oversold += quantity
                security.doubtful_until = fill.day
                lot = Lot(fill.day, quantity, price)  # never counted: it carries the sale's value
            elif lot.isin != fill.isin and lot.isin and fill.isin:
                security.has_unexplained_split = True
                security.doubtful_until = fill.day
            sums, bought, sold = closed[lot.day], quantity * lot.price, quantity * price
            sums.quantity += quantity
            sums.bought += bought
            sums.sold += sold
            sums.charges += bought * lot.charges + sold * charges
            if lot.day <= GRANDFATHERED_UNTIL:
                cost = grandfathered_cost(lot.price, lot.value_in_2018, price)
                sums.grandfathered += quantity * cost - bought
                sums.lacks_2018_value |= lot.value_in_2018 is None
    return closed


def _capital_gain(day: date, security: Security, bought_on: date, sums: Closed) -> Gain:
    gain_class: GainClass = "other"
    if security.is_equity:
        gain_class = "long_term" if day >= long_term_from(bought_on) else "short_term"
    is_long_term = gain_class == "long_term"
    return Gain(
        day,
        bought_on,
        security.name,
        security.segment,
        gain_class,
        sums.quantity,
        sums.bought,
        sums.sold,
        sums.sold - sums.bought,
        ZERO,
        sums.grandfathered if is_long_term else ZERO,
        sums.charges,
        "lots",
        sums.lacks_2018_value and is_long_term,
    )
