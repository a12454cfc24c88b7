"""Looking up an instrument, also when the catalog is old or missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from kite_desktop.catalog.instrument import TRADED_IN_UNITS, Instrument

if TYPE_CHECKING:  # its option chains use did_you_mean
    from kite_desktop.catalog.index import Index


@dataclass(frozen=True)
class InstrumentLookup:
    """The catalog as it stands at one moment, for code that must work without it too."""

    index: "Index | None"
    is_current: bool
    today: date

    def find(self, exchange: str, tradingsymbol: str) -> Instrument | None:
        """Never an expired contract: its token may belong to another by now."""
        found = self.index.find(exchange, tradingsymbol) if self.index else None
        return None if found and found.expiry and found.expiry < self.today else found

    def isin(self, exchange: str, tradingsymbol: str) -> str | None:
        found = self.find(exchange, tradingsymbol)
        return found.isin if found else None

    def multiplier(self, exchange: str, tradingsymbol: str) -> int | None:
        if exchange in TRADED_IN_UNITS:
            return 1
        found = self.find(exchange, tradingsymbol)
        return (found.multiplier or None) if found else None


def did_you_mean(ids: Sequence[str], *, in_brackets: bool = False) -> str:
    """The hint after a miss: the ids that were near, or else where to look."""
    if in_brackets:
        return f"did you mean {' or '.join(ids)}?" if ids else "find it with market search"
    return f"Did you mean {' or '.join(ids)}?" if ids else "Look for it with market search."
