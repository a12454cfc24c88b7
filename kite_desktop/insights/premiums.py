"""What an option is worth now, from a quote whose last trade may be days old."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self

from kite_desktop.broker.models.quote import Quote
from kite_desktop.broker.models.row import Row

FRESH_FOR = timedelta(minutes=15)

_WIDEST_MARKET = 3  # the ask, as a multiple of the bid


@dataclass(frozen=True)
class Premium:
    bid: float | None
    ask: float | None
    price: float | None
    basis: Literal["mid", "last", "stale"] | None

    @classmethod
    def from_quote(cls, quote: Quote, priced_at: datetime) -> Self:
        bid, ask, last = (
            float(it) if it else None for it in (quote.bid, quote.ask, quote.last_price)
        )
        if quote.bid and quote.ask and quote.bid <= quote.ask <= _WIDEST_MARKET * quote.bid:
            return cls(bid, ask, float((quote.bid + quote.ask) / 2), "mid")
        if not last:
            return cls(bid, ask, None, None)
        is_fresh = quote.last_traded and priced_at - quote.last_traded <= FRESH_FOR
        return cls(bid, ask, last, "last" if is_fresh else "stale")

    @property
    def current(self) -> float | None:
        return None if self.basis == "stale" else self.price

    def as_json(self) -> Row:
        basis = {"basis": self.basis} if self.basis in ("last", "stale") else {}
        return {"price": self.price, **basis, "bid": self.bid, "ask": self.ask}
