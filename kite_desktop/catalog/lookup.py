"""Looking up an instrument, also when the catalog is old or missing."""

from dataclasses import dataclass
from datetime import date

from kite_desktop.catalog.index import Index
from kite_desktop.catalog.instrument import TRADED_IN_UNITS, Instrument
from kite_desktop.catalog.search.aliases import CASH_EXCHANGE, traded_index


@dataclass(frozen=True)
class InstrumentLookup:
    """The catalog as it stands at one moment, for code that must work without it too."""

    index: Index | None
    is_current: bool
    today: date

    def find(self, exchange: str, tradingsymbol: str) -> Instrument | None:
        """The instrument, unless it has expired: its token may belong to another by now."""
        found = self.index.find(exchange, tradingsymbol) if self.index else None
        return None if found and found.expiry and found.expiry < self.today else found

    def isin(self, exchange: str, tradingsymbol: str) -> str | None:
        found = self.find(exchange, tradingsymbol)
        return found.isin if found else None

    def spot_id(self, instrument_id: str) -> str | None:
        """The id of the share or index that an option is written on."""
        exchange, _, tradingsymbol = instrument_id.partition(":")
        found = self.find(exchange, tradingsymbol) if exchange in CASH_EXCHANGE else None
        if not (found and found.is_option):
            return None
        index = traded_index(found.name)
        return f"{CASH_EXCHANGE[exchange]}:{index.symbol if index else found.name}"

    def multiplier(self, exchange: str, tradingsymbol: str) -> int | None:
        if exchange in TRADED_IN_UNITS:
            return 1
        found = self.find(exchange, tradingsymbol)
        return (found.multiplier or None) if found else None
