"""Checking a proposal against the catalog, and collecting every fault so that one error has all."""

import contextlib
from collections.abc import Iterator
from decimal import Decimal

from kite_desktop.base.errors import InvalidInput
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.catalog.suggestions import did_you_mean
from kite_desktop.finance.rupees import digits


class Validator:
    def __init__(self, listings: InstrumentLookup) -> None:
        self.listings = listings
        self.faults: list[str] = []
        self.warnings: list[str] = []

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            self.faults.append(fault)

    def finish(self) -> tuple[str, ...]:
        """The warnings for the review. Raises InvalidInput if there was any fault."""
        if self.faults:
            raise InvalidInput(f"Invalid arguments: {'; '.join(self.faults)}. Nothing was sent.")
        return tuple(dict.fromkeys(self.warnings))

    @contextlib.contextmanager
    def part(self, label: str) -> Iterator["Validator"]:
        """Checks for one leg or item, whose faults are labelled and held for this `finish`."""
        part = Validator(self.listings)
        try:
            yield part
        except InvalidInput:
            if not part.faults:
                raise
        self.faults += [f"{label}: {fault}" for fault in part.faults]
        self.warnings += part.warnings

    def listed(self, exchange: str, tradingsymbol: str) -> Instrument | None:
        listings, name = self.listings, f"{exchange}:{tradingsymbol}"
        if found := listings.find(exchange, tradingsymbol):
            return found
        if listings.index and listings.is_current:
            hint = did_you_mean(listings.index.near_matches(name), in_brackets=True)
            self.faults.append(f"{name} is not listed or has expired ({hint})")
        else:
            self.warnings.append(
                f"Today's instrument list is not loaded, so {name}, its lot and its tick "
                "could not be checked."
            )
        return None

    def tradable(self, exchange: str, tradingsymbol: str) -> Instrument | None:
        instrument = self.listed(exchange, tradingsymbol)
        if instrument and instrument.is_index:
            self.faults.append(f"{instrument.id} is an index; trade its futures, options or an ETF")
        return instrument

    def lots(self, name: str, quantity: int | None, instrument: Instrument | None) -> None:
        if quantity and instrument and (lot := instrument.lot_size) and quantity % lot:
            self._off_step(name, Decimal(quantity), Decimal(lot), "lot size")

    def ticks(self, name: str, price: Decimal | None, instrument: Instrument | None) -> None:
        if price and instrument and (tick := instrument.tick_size) and price % tick:
            self._off_step(name, price, tick, "tick size")

    def fault_if_catalog_current(self, fault: str) -> None:
        """A fault by today's catalog. By an old one, which may be the one at fault, a warning."""
        if self.listings.is_current:
            self.faults.append(fault)
        else:
            self.warnings.append(f"By an out-of-date instrument list, {fault}.")

    def _off_step(self, name: str, value: Decimal, step: Decimal, step_name: str) -> None:
        below = value // step * step
        nearest = " or ".join(digits(each) for each in (below, below + step) if each)
        self.fault_if_catalog_current(
            f"{name} {digits(value)} is not a multiple of the {step_name} {digits(step)}: "
            f"use {nearest}"
        )
