"""Going through the fills day by day, for the gains, the charges and the lots that they leave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from kite_desktop.history.charges import Bill, ContractNote, Leg, Tariff, dp_charge
from kite_desktop.history.contracts import is_option
from kite_desktop.history.corrections import Correction
from kite_desktop.history.fifo import ZERO, Lot, Lots, net_day
from kite_desktop.history.statement import Fill, GainClass, Segment
from kite_desktop.history.tax import GRANDFATHERED_UNTIL, grandfathered_cost, long_term_from

_BSE = frozenset({"BSE", "BFO"})
_CONTRACT_TARIFFS: dict[Segment, tuple[Tariff, Tariff]] = {
    "fno": ("futures", "options"),
    "currency": ("currency_futures", "currency_options"),
    "commodity": ("commodity_futures", "commodity_options"),
}


class Gain(NamedTuple):
    """A sale matched to a purchase. Its profit is before charges."""

    day: date
    entry_day: date
    security: str
    segment: Segment
    gain_class: GainClass
    quantity: Decimal
    buy_value: Decimal
    sell_value: Decimal
    profit: Decimal
    taxable: Decimal  # the profit, after grandfathering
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

    @property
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
        self._tariffs = {name: security.tariff for name, security in securities.items()}

    def correct(self, name: str, correction: Correction) -> None:
        security = self._securities[name]
        security.lots.correct(correction)
        if correction.price:
            security.cash_flows[correction.day] -= correction.quantity * correction.price

    def trade(self, day: date, fills_by_security: dict[str, list[Fill]]) -> None:
        notes: defaultdict[Segment, ContractNote] = defaultdict(lambda: ContractNote(day))
        deliveries: list[tuple[Security, Fill, Leg]] = []
        for name, fills in fills_by_security.items():
            security, tariff = self._securities[name], self._tariffs[name]
            note = notes[security.segment]
            delivered: Sequence[Fill] = fills
            if security.segment in _CONTRACT_TARIFFS:
                self._close_trades(security, security.lots, fills, note, tariff)
                continue
            if len(fills) > 1 and security.segment == "shares":
                intraday, delivered = net_day(fills)
                self._close_trades(security, Lots(), intraday, note, "intraday")
            for fill in delivered:
                leg = tariff, fill.exchange in _BSE, fill.is_buy
                note.add(leg, None, value := fill.quantity * fill.price)
                security.cash_flows[day] += -value if fill.is_buy else value
                deliveries.append((security, fill, leg))
        bills = {segment: note.bill() for segment, note in notes.items()}
        self.charges += [Charge(day, segment, bill.total, True) for segment, bill in bills.items()]
        self._deliver(day, deliveries, bills)

    def _close_trades(
        self,
        security: Security,
        lots: Lots,
        fills: Sequence[Fill],
        note: ContractNote,
        tariff: Tariff,
    ) -> None:
        name, segment = security.name, security.segment
        kind: GainClass = "intraday" if segment == "shares" or segment == "funds" else segment
        for fill in fills:
            leg = tariff, fill.exchange in _BSE, fill.is_buy
            note.add(leg, (name, fill.order_id or fill.time), fill.quantity * fill.price)
            for opened, quantity, bought, sold in lots.trade(fill):
                amounts = quantity, bought, sold, sold - bought, sold - bought
                self.gains.append(Gain(fill.day, opened, name, segment, kind, *amounts))

    def _deliver(
        self, day: date, deliveries: list[tuple[Security, Fill, Leg]], bills: dict[Segment, Bill]
    ) -> None:
        debited = set()
        for security, fill, leg in deliveries:
            charges = bills[security.segment].deductible[leg]
            if fill.is_buy:
                security.lots.queue.append(Lot(day, fill.quantity, fill.price, charges, fill.isin))
            else:
                self.gains += _sell(security, fill, charges)
                if security.segment == "shares":
                    debited.add(security.name)
        if debited:
            self.charges.append(Charge(day, "shares", len(debited) * dp_charge(day), False))


def _sell(security: Security, fill: Fill, charges: Decimal) -> Iterator[Gain]:
    for lot, quantity in security.lots.take(fill.quantity):
        if not lot:
            security.oversold += quantity
            security.doubtful_until = fill.day
            lot = Lot(fill.day, quantity, fill.price)  # never counted: it carries the sale's value
        elif lot.isin != fill.isin and lot.isin and fill.isin:
            security.has_unexplained_split = True
            security.doubtful_until = fill.day
        bought, sold = quantity * lot.price, quantity * fill.price
        profit = taxable = sold - bought
        gain_class: GainClass = "other"
        if security.is_equity:
            gain_class = "long_term" if fill.day >= long_term_from(lot.day) else "short_term"
        is_grandfathered = lot.day <= GRANDFATHERED_UNTIL and gain_class == "long_term"
        if is_grandfathered:
            taxable = sold - quantity * grandfathered_cost(lot.price, lot.value_in_2018, fill.price)
        yield Gain(
            fill.day,
            lot.day,
            security.name,
            security.segment,
            gain_class,
            quantity,
            bought,
            sold,
            profit,
            taxable,
            bought * lot.charges + sold * charges,
            "lots",
            is_grandfathered and lot.value_in_2018 is None,
        )
