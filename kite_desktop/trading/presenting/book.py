"""The payoff at expiry of everything held on one underlying, before a proposal and after it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.payoff import OptionLeg, Payoff, payoff
from kite_desktop.trading.presenting.legs import Leg, Role, average_cost
from kite_desktop.trading.review.review import Chart, Curve
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import ZERO, Amount

_SPOT_MARGIN = Decimal("0.005")


@dataclass(frozen=True)
class Book:
    name: str  # "NIFTY"
    expiry: date
    held: list[OptionLeg]
    traded: list[OptionLeg]
    is_whole: bool  # False if something held is left out: it expires on another day, or has no cost
    spot: Amount

    @cached_property
    def before(self) -> Payoff | None:
        return payoff(self.held) if self.held else None

    @cached_property
    def after(self) -> Payoff:
        return payoff(self.held + self.traded)

    @cached_property
    def alone(self) -> Payoff:
        return payoff(self.traded)

    def chart(self, *, may_not_fill: bool) -> Chart:
        prices = {point.price for point in self.after.points}
        if spot := self.spot:
            prices |= {spot * (1 - _SPOT_MARGIN), spot * (1 + _SPOT_MARGIN)}

        def curve(legs: list[OptionLeg]) -> Curve:
            pnls = ((at, sum(leg.pnl_at(at) for leg in legs)) for at in sorted(prices))
            return tuple((float(at), float(pnl)) for at, pnl in pnls) if legs else ()

        day = f"{self.expiry.day} {self.expiry:%b}"
        return Chart(
            caption=f"Payoff on {day}, if all fill" if may_not_fill else f"Payoff at expiry, {day}",
            after=curve(self.held + self.traded),
            before=curve(self.held),
            strikes=tuple(
                sorted({float(it.strike) for it in self.held + self.traded if it.premium})
            ),
            spot=float(spot) if spot else None,
        )


def has_payoff(trades: Sequence[Leg], exposure: Exposure) -> bool:
    """Whether they are options of one underlying and expiry, and leave some of those held."""
    found = [leg.instrument for leg in trades]
    series = {(it.name, it.expiry) if it and it.is_option and it.expiry else None for it in found}
    if len(series) != 1 or None in series:
        return False
    if any(leg.role is Role.ENTRY for leg in trades):
        return True
    contract, ledger = trades[0].effect.contract, exposure.after
    left = (ledger.contract(slot) for slot in ledger.open_positions())
    return any(
        it.is_option and (it.underlying, it.until) == (contract.underlying, contract.until)
        for it in left
    )


def book_of(trades: Sequence[Leg], exposure: Exposure) -> Book | None:
    """For trades that have a payoff. None until each has a price."""
    traded: list[OptionLeg] = []
    for leg in trades:
        if not (leg.instrument and leg.instrument.strike and leg.units and leg.price):
            return None
        traded += _as_options(leg.instrument, leg.units, leg.price)
    first, snapshot, ledger = trades[0].instrument, exposure.snapshot, exposure.before
    if not (first and first.expiry):
        return None
    spot = snapshot.last_price(snapshot.lookup.spot_id(first.id) or "")

    held, shares, is_whole = list[OptionLeg](), list[OptionLeg](), True
    for slot in ledger.open_on(trades[0].effect.contract.underlying):
        found = snapshot.lookup.find(slot.exchange, slot.tradingsymbol)
        multiplier = found and snapshot.multiplier(found.id)
        cost = spot.value if spot and slot.is_delivery else average_cost(slot, snapshot)
        if found and multiplier and cost and (found.expiry == first.expiry or not found.is_option):
            legs = _as_options(found, ledger.held(slot) * multiplier, cost)
            (shares if slot.is_delivery else held).extend(legs)
        else:
            is_whole = False
    calls = [it.quantity for it in held + traded if it.kind == "CE"]
    if sum(calls) < 0:
        held += shares  # they are cover; otherwise they are an investment, and no part of the book
    return Book(first.name, first.expiry, held, traded, is_whole, spot.value if spot else None)


def book_of_shorts(trades: Sequence[Leg], exposure: Exposure) -> Book | None:
    """Of the one expiry in which they sell options with no cover, if there is such a one."""
    expiries = {it.effect.contract.until for it in trades if it.is_bare_short}
    own = [it for it in trades if it.effect.contract.until in expiries]
    return book_of(own, exposure) if has_payoff(own, exposure) else None


def _as_options(instrument: Instrument, units: int, price: Decimal) -> Iterable[OptionLeg]:
    if instrument.is_option and instrument.strike:
        is_call = instrument.instrument_type == "CE"
        return [OptionLeg("CE" if is_call else "PE", instrument.strike, units, price)]
    # A share or a future pays what a bought call and a sold put at its price do.
    return [OptionLeg("CE", price, units, ZERO), OptionLeg("PE", price, -units, ZERO)]
