"""One share, index, future or option."""

from dataclasses import dataclass
from datetime import date

_SEGMENT_CODES = {"NSE": 1, "NFO": 2, "CDS": 3, "BSE": 4, "BFO": 5, "MCX": 7}
_INDEX_CODE = 9
_SERIES = ("BE", "RR", "SM", "GB")


@dataclass(slots=True, eq=False)
class Instrument:
    """A listing, with the terms on which it trades and what its price follows."""

    exchange: str
    symbol: str
    name: str
    exchange_token: int
    underlying: str
    """The id whose price this one follows: its own, for an index or a share's main listing."""
    base: float
    """The level around which the underlying moves."""
    tick: float
    kind: str = "EQ"
    is_index: bool = False
    isin: str = ""
    lot: int = 1
    multiplier: int = 1
    freeze: int = 0
    max_order: int = 0
    """A limit on one order's quantity that autoslice doesn't help with."""
    expiry: date | None = None
    weekly: bool = False
    strike: float = 0.0
    volatility: float = 0.0
    active: bool = True

    @property
    def id(self) -> str:
        return f"{self.exchange}:{self.symbol}"

    @property
    def token(self) -> int:
        code = _INDEX_CODE if self.is_index else _SEGMENT_CODES[self.exchange]
        return self.exchange_token << 8 | code

    @property
    def is_option(self) -> bool:
        return self.kind in ("CE", "PE")

    @property
    def series(self) -> str:
        """NSE puts any but EQ after the symbol."""
        suffix = self.symbol.rpartition("-")[2]
        return suffix if suffix in _SERIES else "EQ"

    @property
    def segment(self) -> str:
        if self.expiry:
            return f"{self.exchange}-{'OPT' if self.is_option else 'FUT'}"
        return "INDICES" if self.is_index else self.exchange

    def on_tick(self, price: float) -> float:
        """The nearest price that can be traded."""
        tick = self.tick or 0.05
        return round(max(round(price / tick), 1) * tick, 4)

    def value_at_expiry(self, level: float) -> float:
        if not self.is_option:
            return level
        return max(level - self.strike if self.kind == "CE" else self.strike - level, 0.0)

    def circuit(self, level: float) -> tuple[float, float]:
        """The day's lowest and highest allowed price, with the underlying at `level`."""
        if self.is_index:
            return 0.0, 0.0
        if self.is_option:
            return self.tick, self.on_tick(self.value_at_expiry(level) + 0.15 * level)
        band = 0.1 if self.expiry else 0.2
        return self.on_tick(level * (1 - band)), self.on_tick(level * (1 + band))

    def names(self) -> dict[str, str | int]:
        """The three fields by which Kite's rows name an instrument."""
        return {
            "tradingsymbol": self.symbol,
            "exchange": self.exchange,
            "instrument_token": self.token,
        }
