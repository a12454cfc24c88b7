"""The `market` tool."""

from kite_desktop.broker.quotes import Detail
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.paging import Page
from kite_desktop.server.tool import Tool
from kite_desktop.server.tools.market import candles, chains, quotes, search

_CANDLE = {name: {"type": "number"} for name in ("open", "high", "low", "close")}

tool = Tool(
    "market",
    "Market data",
    "Prices and instruments. Quotes and candles need Kite's paid plan; search and chains don't.",
    output_schema={
        "type": "object",
        "properties": {
            "data": {
                "anyOf": [
                    {"type": "object"},
                    {
                        "type": "array",
                        "items": {
                            "type": "object",
                            "properties": {"date": {"type": "string"}} | _CANDLE,
                        },
                    },
                ],
            },
            "meta": {"type": "object"},
            "pagination": {"type": "object"},
            "error": {"type": "string"},
        },
        "required": ["data", "meta"],
    },
)


@tool.mode("quote")
async def quote(call: Call, arguments: quotes.Instruments) -> Shortenable:
    """Full quotes with depth, OI and timestamps. Ask for many in one call."""
    return quotes.fitting(await quotes.envelope(call, arguments.instruments, Detail.FULL))


@tool.mode("ltp")
async def ltp(call: Call, arguments: quotes.Instruments) -> Shortenable:
    """Last prices."""
    return quotes.fitting(await quotes.envelope(call, arguments.instruments, Detail.LTP))


@tool.mode("ohlc")
async def ohlc(call: Call, arguments: quotes.Instruments) -> Shortenable:
    """Last prices with the day's open, high and low, and the previous close."""
    return quotes.fitting(await quotes.envelope(call, arguments.instruments, Detail.OHLC))


@tool.mode("historical")
async def historical(call: Call, arguments: candles.Range) -> Shortenable:
    """Up to 20,000 candles for an `id` or an `instrument_token`."""
    return candles.fitting(await candles.envelope(call, arguments))


@tool.mode("search")
async def search_instruments(call: Call, arguments: search.Search) -> Page:
    """Find instruments by `query`, paged. Look at meta.best_matches first."""
    return search.fitting(arguments, await search.envelope(call, arguments))


@tool.mode("option_chain")
async def option_chain(call: Call, arguments: chains.ChainPage) -> Page:
    """One expiry's contracts, paged by strike. Its prices are the morning's, not live."""
    return await chains.envelope(call, arguments)
