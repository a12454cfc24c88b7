"""An instrument's prices. The briefer kinds of quote leave most of these out."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from pydantic import AliasPath, Field

from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.row import KiteRow, Price, Row, Timestamp


class Quote(KiteRow):
    last_price: Price = None
    previous_close: Price = Field(None, validation_alias=AliasPath("ohlc", "close"))
    open: Price = Field(None, validation_alias=AliasPath("ohlc", "open"))
    high: Price = Field(None, validation_alias=AliasPath("ohlc", "high"))
    low: Price = Field(None, validation_alias=AliasPath("ohlc", "low"))
    average_price: Price = None
    bid: Price = Field(None, validation_alias=AliasPath("depth", "buy", 0, "price"))
    ask: Price = Field(None, validation_alias=AliasPath("depth", "sell", 0, "price"))
    lower_circuit_limit: Price = None
    upper_circuit_limit: Price = None
    oi: float | None = None
    volume: int | None = None
    last_trade_time: Timestamp = None
    timestamp: Timestamp = None

    def attribute(self, name: str) -> Decimal | None:
        """By the name that an alert uses. None for those that can't be told from a quote."""
        last, close = self.last_price, self.previous_close
        return {
            "OpenPrice": self.open,
            "HighPrice": self.high,
            "LowPrice": self.low,
            "ClosePrice": close,
            "AverageTradePrice": self.average_price,
            "DayChange": last - close if last and close else None,
            "DayChangePercent": 100 * (last / close - 1) if last and close else None,
        }.get(name)

    @property
    def last_traded(self) -> datetime | None:
        """An index has no trades, only ticks. What never traded is dated 1970."""
        moment = self.last_trade_time if "depth" in self.raw else self.timestamp
        return moment if moment and moment.year > 1970 else None


async def parse_quotes(rows: Mapping[str, Row]) -> dict[str, Quote]:
    """By id. One that can't be read is absent, like one that Kite doesn't know."""
    return {id: quote async for id, row in in_slices(rows.items()) if (quote := Quote.parse(row))}
