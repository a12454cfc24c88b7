"""Futures and options in words, since few can read NIFTY2711225800PE."""

from datetime import date

from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped

KINDS = {"CE": "call", "PE": "put", "FUT": "future"}

_FAR_OFF = 300  # days to an expiry, beyond which its day and month could be mistaken


def contract_name(instrument: Instrument | None, today: date) -> str | None:
    """Such as "NIFTY 12 Jan 25,800 put". None for anything but a future or an option."""
    kind = instrument and KINDS.get(instrument.instrument_type)
    if not (instrument and kind and instrument.name and (day := instrument.expiry)):
        return None
    year = f" {day.year}" if (day - today).days > _FAR_OFF else ""
    strike = f" {grouped(instrument.strike)}" if instrument.strike else ""
    return f"{instrument.name} {day.day} {day:%b}{year}{strike} {kind}"
