"""What sets contracts on a single stock or a commodity apart from those on an index."""

from datetime import timedelta

from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.search.aliases import CASH_EXCHANGE, TRADED_INDICES
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Snapshot

_INDICES = tuple(it.underlying for it in TRADED_INDICES)
_EXPIRY_WEEK = timedelta(days=7)


def is_on_a_stock(instrument: Instrument) -> bool:
    return instrument.exchange in CASH_EXCHANGE and instrument.name not in _INDICES


def is_thinly_traded(slot: Slot, instrument: Instrument | None) -> bool:
    """Options on stocks and commodities, where a market order could fill far from the price."""
    if instrument:
        return instrument.is_option and (slot.exchange == "MCX" or is_on_a_stock(instrument))
    is_option = slot.exchange in (*CASH_EXCHANGE, "MCX") and slot.tradingsymbol[-2:] in ("CE", "PE")
    return is_option and not slot.tradingsymbol.startswith(_INDICES)


def delivery_warning(instrument: Instrument | None, snapshot: Snapshot) -> str | None:
    """For a stock's future or option that would be held in its expiry week."""
    if not (instrument and (day := instrument.expiry) and is_on_a_stock(instrument)):
        return None
    if day - snapshot.lookup.today >= _EXPIRY_WEEK:
        return None
    when = "open and in the money" if instrument.is_option else "open"
    return (
        f"{instrument.tradingsymbol} expires on {day:%a} {day.day} {day:%b}. If it is {when} then, "
        "it is settled by physical delivery of the shares. Its margin rises until that day."
    )
