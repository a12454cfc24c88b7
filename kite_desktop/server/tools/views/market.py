"""Quotes and search results."""

from typing import Any

from kite_desktop.arguments.types import Text
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.quote import Quote, parse_quotes
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.insights.figures import price
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Paged
from kite_desktop.server.tools.market import quotes, search
from kite_desktop.server.tools.views.naming import named
from kite_desktop.server.tools.views.tables import Table, change_percent

_AS_KITE_SENT = ("volume", "oi", "buy_quantity", "sell_quantity", "timestamp", "last_trade_time")


class QuoteTable(Table, quotes.Instruments):
    columns = ("symbol", "last_price", "change_percent", "volume")


class Query(Paged):
    query: Text
    filter_on: search.SearchField = "id"


async def quote(call: Call, table: QuoteTable) -> dict[str, Any]:
    found = await quotes.envelope(call, table.instruments, Detail.FULL)
    has_depth = len(found["data"]) == 1
    parsed, lookup = await parse_quotes(found["data"]), call.account.catalog.lookup()
    rows = [
        named(lookup, id, with_chain=has_depth) | _quote(each, has_depth)
        async for id, each in in_slices(parsed.items())
    ]
    return table.page(rows, None) | {"meta": found["meta"]}


async def matches(call: Call, arguments: Query) -> dict[str, Any]:
    query = search.Search.model_validate(arguments.model_dump(by_alias=True))
    found, lookup = await search.envelope(call, query), call.account.catalog.lookup()
    meta = found["meta"]
    rows = (*found["data"], *meta.get("best_matches", ()), *meta.get("guesses", ()))
    async for row in in_slices(rows):
        row |= named(lookup, row["id"])
    return found


def _quote(quote: Quote, has_depth: bool) -> Row:
    last, close = quote.last_price, quote.previous_close
    return {
        "last_price": price(last),
        "change": price(last - close) if last and close else None,  # Kite's can be a false 0
        "change_percent": change_percent(close, last),
        "previous_close": price(close),
        "open": price(quote.open),
        "high": price(quote.high),
        "low": price(quote.low),
        "average_price": price(quote.average_price),
        "lower_circuit_limit": price(quote.lower_circuit_limit),
        "upper_circuit_limit": price(quote.upper_circuit_limit),
        **{field: quote.raw.get(field) for field in _AS_KITE_SENT},
        "depth": quote.raw.get("depth") if has_depth else None,
    }
