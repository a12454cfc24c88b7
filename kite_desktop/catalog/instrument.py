"""An instrument as the rest of the app sees it, and the parsing of its id."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

TRADED_IN_UNITS = ("NSE", "BSE", "NFO", "BFO")  # elsewhere, an order's quantity counts lots


@dataclass(frozen=True, slots=True)
class Instrument:
    """One listing, index or contract on one exchange."""

    exchange: str
    tradingsymbol: str
    instrument_token: int
    name: str  # for a derivative, its underlying
    instrument_type: str  # EQ, FUT, CE or PE
    segment: str
    active: bool
    # None is "the catalog doesn't say". It never stands for 0 or 1.
    isin: str | None
    expiry: date | None
    strike: Decimal | None
    lot_size: int | None
    tick_size: Decimal | None
    multiplier: int | None
    freeze_quantity: int | None  # for derivatives only
    max_order_quantity: int | None = None
    # As the day began. The exchange can widen them.
    lower_circuit_limit: Decimal | None = None
    upper_circuit_limit: Decimal | None = None

    @property
    def id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"

    @property
    def is_index(self) -> bool:
        return self.segment == "INDICES"

    @property
    def is_option(self) -> bool:
        return self.instrument_type in ("CE", "PE")


def split_id(text: str) -> tuple[str, str]:
    """The exchange and symbol of an id such as "nse:infy", in capitals. A bare symbol's is ""."""
    exchange, colon, symbol = text.upper().partition(":")
    return (exchange.strip(), symbol.strip()) if colon else ("", exchange.strip())


def unprefixed(exchange: str | None, tradingsymbol: str) -> tuple[str, str]:
    """The exchange and symbol that two arguments name, also when the symbol is a whole id.

    With no exchange in either, it is NSE. A prefix that contradicts `exchange` stays in the
    symbol, which is then not found.
    """
    prefix, symbol = split_id(tradingsymbol)
    if prefix.isalpha() and exchange in (None, prefix):
        return prefix, symbol
    return exchange or "NSE", tradingsymbol.strip().upper()
