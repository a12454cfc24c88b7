"""What an option is worth now, from a quote whose last trade may be days old."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self

from kite_desktop.broker.models.row import Row
from kite_desktop.broker.timestamps import parse_timestamp

FRESH_FOR = timedelta(minutes=15)

_WIDEST_MARKET = 3  # the ask, as a multiple of the bid


@dataclass(frozen=True)
class Premium:
    bid: float | None
    ask: float | None
    price: float | None
    basis: Literal["mid", "last", "stale"] | None

    @classmethod
    def from_quote(cls, quote: Row, priced_at: datetime) -> Self:
        bid, ask = _best(quote, "buy"), _best(quote, "sell")
        if bid and ask and bid <= ask <= round(_WIDEST_MARKET * bid, 4):
            return cls(bid, ask, round((bid + ask) / 2, 5), "mid")
        if not (last := quote.get("last_price")):
            return cls(bid, ask, None, None)
        traded_at = last_traded(quote)
        is_fresh = traded_at and priced_at - traded_at <= FRESH_FOR
        return cls(bid, ask, last, "last" if is_fresh else "stale")

    @property
    def current(self) -> float | None:
        return None if self.basis == "stale" else self.price

    def as_json(self) -> Row:
        basis = {"basis": self.basis} if self.basis in ("last", "stale") else {}
        return {"price": self.price, **basis, "bid": self.bid, "ask": self.ask}


def last_traded(quote: Row) -> datetime | None:
    """An index has no trades, only ticks. What never traded is dated 1970."""
    moment = parse_timestamp(quote.get("last_trade_time" if "depth" in quote else "timestamp"))
    return moment if moment and moment.year > 1970 else None


def _best(quote: Row, side: str) -> float | None:
    levels = (quote.get("depth") or {}).get(side)
    return (levels[0].get("price") or None) if levels else None
