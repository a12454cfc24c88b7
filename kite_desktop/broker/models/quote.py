"""An instrument's prices. The briefer kinds of quote leave most of these out."""

from pydantic import AliasPath, Field

from kite_desktop.broker.models.row import KiteRow, Price, Timestamp


class Quote(KiteRow):
    last_price: Price = None
    previous_close: Price = Field(None, validation_alias=AliasPath("ohlc", "close"))
    bid: Price = Field(None, validation_alias=AliasPath("depth", "buy", 0, "price"))
    ask: Price = Field(None, validation_alias=AliasPath("depth", "sell", 0, "price"))
    lower_circuit_limit: Price = None
    upper_circuit_limit: Price = None
    oi: float | None = None
    volume: int | None = None
    last_trade_time: Timestamp = None
    timestamp: Timestamp = None
