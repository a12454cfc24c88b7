"""Each order of a proposal with its prices, which the headline, table and figures all read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from kite_desktop.broker.models.order import Order
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.portfolio import valuation
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.risk.effect import OrderEffect
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import Amount, total

Describe = Callable[[Order], tuple[Instrument | None, str]]  # its instrument, and that in words

_FAR_FROM_MARKET = Decimal("0.05")
_FAR_FOR_AN_OPTION = Decimal("0.25")


class Role(Enum):
    ENTRY = auto()  # on the market, and at least part of it is new exposure
    EXIT = auto()  # on the market, and all for what is held
    STOP = auto()
    TARGET = auto()  # for what is held, on a trigger that is no stop
    LATER = auto()  # new exposure, on a trigger or an alert


@dataclass(frozen=True)
class Leg:
    position: int  # its step's
    number: int  # among its step's orders
    step: Step
    effect: OrderEffect
    role: Role
    instrument: Instrument | None
    name: str  # "NIFTY 12 Jan 25,800 put"
    units: int | None  # negative for a sale, with the multiplier counted in
    last: Amount
    price: Amount  # at which it is expected to fill
    cost: Amount  # of one unit of what it closes
    entry_price: Amount  # of an earlier step that opens what it closes

    @property
    def order(self) -> Order:
        return self.effect.order

    @property
    def pending(self) -> PendingOrder:
        return self.effect.pending

    @property
    def is_trade(self) -> bool:
        return self.role in (Role.ENTRY, Role.EXIT)

    @property
    def is_bare_short(self) -> bool:
        """Whether it opens a short that nothing covers. Shares have no cover to look for."""
        effect, order = self.effect, self.order
        if self.role is not Role.ENTRY or order.is_buy or order.is_delivery:
            return False
        return bool(effect.uncovers) or effect.contract.kind == "EQ"

    @property
    def far_gap(self) -> Amount:
        """Of its limit from the last price, as a fraction. None unless that is far."""
        if not (self.last and self.order.limit and self.is_trade):
            return None
        far = _FAR_FOR_AN_OPTION if self.effect.contract.is_option else _FAR_FROM_MARKET
        return gap if abs(gap := self.order.limit / self.last - 1) > far else None

    @property
    def old(self) -> PendingOrder | None:
        """What it takes the place of."""
        alike = (it for it in self.step.action.replaces if it.falls == self.pending.falls)
        return next(
            (it for it in alike if it.order.instrument_id == self.order.instrument_id), None
        )

    @property
    def paid(self) -> Amount:
        """Negative if received."""
        return self.units * self.price if self.units and self.price else None

    @property
    def pnl(self) -> Amount:
        """Of an exit, on its average cost."""
        return self._gain(self.entry_price or self.cost, self.price)

    @property
    def gain_at_trigger(self) -> Amount:
        """From its entry if that is one of these steps, and otherwise from the last price."""
        if self.order.opens_cover:  # it is an entry that carries its own stop
            return self._gain(self.order.trigger_price, self.price)
        return self._gain(self.entry_price or self.last, self.pending.trigger)

    @property
    def gain_at_limit(self) -> Amount:
        """The same, if it fills at the worst price that it allows."""
        if self.order.opens_cover:
            return self.gain_at_trigger
        return self._gain(self.entry_price or self.last, self.price)

    @property
    def distance(self) -> str:
        """Of its trigger from the price, such as "6.7% below"."""
        start, trigger = self.entry_price or self.last, self.pending.trigger
        if not (start and trigger):
            return ""
        return f"{abs(trigger / start - 1):.1%} {'below' if trigger < start else 'above'}"

    def _gain(self, start: Amount, end: Amount) -> Amount:
        return (start - end) * self.units if start and end and self.units else None


def legs_of(exposure: Exposure, describe: Describe) -> list[Leg]:
    snapshot, legs = exposure.snapshot, []
    entries: dict[Slot, Amount] = {}
    for position, (step, effect) in enumerate(zip(exposure.steps, exposure.effects, strict=True)):
        for number, each in enumerate(effect.orders):
            order, role = each.order, _role(each)
            found = snapshot.last_price(order.instrument_id)
            last = found.value if found else None
            multiplier = snapshot.multiplier(order.instrument_id)
            units = order.signed_quantity * multiplier if multiplier else None
            price = _expected_price(each, role, last)
            cost = average_cost(each.slot, snapshot) if role is Role.EXIT else None
            prices = last, price, cost, entries.get(each.slot)
            legs.append(Leg(position, number, step, each, role, *describe(order), units, *prices))
            if role is Role.ENTRY:
                entries[each.slot] = price
    return legs


def having(legs: Iterable[Leg], *roles: Role) -> list[Leg]:
    return [leg for leg in legs if leg.role in roles]


def loss_at_triggers(stops: Iterable[Leg]) -> Amount:
    gain = total(leg.gain_at_trigger for leg in stops)
    return None if gain is None else -gain


def average_cost(slot: Slot, snapshot: Snapshot) -> Amount:
    if not slot.is_delivery:
        rows = snapshot.positions or ()
        own = (it for it in rows if (it.exchange, it.tradingsymbol, it.product) == slot)
        return next((row.average_price for row in own), None)
    if not (share := snapshot.shares.find(slot.exchange, slot.tradingsymbol)):
        return None
    if not share.bought_today(slot.product):
        return valuation.average_cost(share, slot.product)
    invested = valuation.value_share(share).invested
    return invested / share.quantity if invested else None


def _role(each: OrderEffect) -> Role:
    if each.pending.is_on_the_market:
        return Role.ENTRY if each.opens else Role.EXIT
    if each.opens or not each.pending.trigger:
        return Role.LATER
    return Role.STOP if each.pending.is_stop else Role.TARGET


def _expected_price(each: OrderEffect, role: Role, last: Decimal | None) -> Amount:
    """Its limit, which is the worst case. But a sale, or an exit, priced through the market fills
    at the market, and would look smaller or worse than it is.
    """
    order = each.order
    if order.limit and last and each.pending.is_on_the_market:
        if not order.is_buy:
            return max(order.limit, last)
        if role is Role.EXIT:
            return min(order.limit, last)
    return order.limit or each.pending.trigger or last
