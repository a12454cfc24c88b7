"""Quotes, candles and search results."""

from typing import Any

from kite_desktop.arguments.types import Text
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.instrument import split_id
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Paged
from kite_desktop.server.tools.market import candles, quotes, search
from kite_desktop.server.tools.views.tables import Table, change_percent, price

_PRICES = ("average_price", "lower_circuit_limit", "upper_circuit_limit")
_COUNTS = ("volume", "oi", "buy_quantity", "sell_quantity")


class QuoteTable(Table, quotes.Instruments):
    columns = ("symbol", "last_price", "change_percent", "volume")


class Query(Paged):
    query: Text
    filter_on: search.SearchField = "id"


async def quote(call: Call, table: QuoteTable) -> dict[str, Any]:
    found = await quotes.envelope(call, table.instruments, Detail.FULL)
    has_depth = len(found["data"]) == 1
    rows = [_quote(name, each, has_depth) for name, each in found["data"].items()]
    return table.page(rows, None) | {"meta": found["meta"]}


async def historical(call: Call, arguments: candles.Span) -> dict[str, Any]:
    found = await candles.envelope(call, candles.Range.model_construct(**dict(arguments)))
    rows, index = found["data"], call.account.catalog.index
    name: str | None
    if arguments.id:
        name = quotes.canonical_id(index, arguments.id)
    else:
        token = arguments.instrument_token
        record = index.by_token(token) if index and token else None
        name = record["id"] if record else None
    totals = rows and {
        "count": len(rows),
        "close": rows[-1]["close"],
        "change_percent": change_percent(rows[0]["open"], rows[-1]["close"]),
        "high": max(row["high"] for row in rows),
        "low": min(row["low"] for row in rows),
    }
    return found | {"id": name, "interval": arguments.interval, "totals": totals or None}


async def matches(call: Call, arguments: Query) -> dict[str, Any]:
    return await search.envelope(
        call, search.Search.model_validate(arguments.model_dump(by_alias=True))
    )


def _quote(name: str, quote: Row, has_depth: bool) -> Row:
    day = quote.get("ohlc") or {}
    # Kite's own net_change can be a false 0.
    last, close = price(quote, "last_price"), price(day, "close")
    return {
        "id": name,
        "symbol": split_id(name)[1],
        "last_price": last,
        "change": round(last - close, 4) if last and close else None,
        "change_percent": change_percent(close, last),
        "previous_close": close,
        **{field: price(day, field) for field in ("open", "high", "low")},
        **{field: price(quote, field) for field in _PRICES},
        **{field: quote.get(field) for field in _COUNTS},
        "timestamp": quote.get("timestamp"),
        "last_trade_time": quote.get("last_trade_time"),
        "depth": quote.get("depth") if has_depth else None,
    }
