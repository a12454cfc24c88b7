"""How a row names its instrument, and the chain that it belongs to."""

from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.contract_names import contract_name
from kite_desktop.catalog.instrument import TRADED_IN_UNITS, Instrument
from kite_desktop.catalog.lookup import InstrumentLookup


def named(lookup: InstrumentLookup, id: str, *, with_chain: bool = False) -> Row:
    """A contract also has a `label` in words, and can have the arguments that open its `chain`."""
    exchange, _, symbol = id.partition(":")
    instrument, row = lookup.find(exchange, symbol), {"id": id, "symbol": symbol}
    if not (instrument and (label := contract_name(instrument, lookup.today))):
        return row
    return row | {"label": label} | ({"chain": _chain_of(instrument)} if with_chain else {})


def _chain_of(contract: Instrument) -> Row | None:
    """Many futures on commodities and currencies have no options."""
    chain: Row = {"underlying": contract.name, "exchange": contract.exchange}
    if contract.strike:
        return chain | {"expiry": str(contract.expiry), "strike": float(contract.strike)}
    return chain if contract.exchange in TRADED_IN_UNITS else None
