"""The `market` tool."""

from typing import Any

from kite_desktop.broker.quotes import Detail
from kite_desktop.server.call import Call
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
async def quote(call: Call, arguments: quotes.Instruments) -> dict[str, Any]:
    """Full quotes with depth, OI and timestamps. Ask for many in one call."""
    return await quotes.envelope(call, arguments.instruments, Detail.FULL)


@tool.mode("ltp")
async def ltp(call: Call, arguments: quotes.Instruments) -> dict[str, Any]:
    """Last prices."""
    return await quotes.envelope(call, arguments.instruments, Detail.LTP)


@tool.mode("ohlc")
async def ohlc(call: Call, arguments: quotes.Instruments) -> dict[str, Any]:
    """Last prices with the day's open, high and low, and the previous close."""
    return await quotes.envelope(call, arguments.instruments, Detail.OHLC)


@tool.mode("historical")
async def historical(call: Call, arguments: candles.Range) -> dict[str, Any]:
    """Up to 20,000 candles for an `id` or an `instrument_token`."""
    return await candles.envelope(call, arguments)


@tool.mode("search")
async def search_instruments(call: Call, arguments: search.Search) -> dict[str, Any]:
    """Find instruments by `query`, paged. Look at meta.best_matches first."""
    return await search.envelope(call, arguments)


@tool.mode("option_chain")
async def option_chain(call: Call, arguments: chains.ChainPage) -> dict[str, Any]:
    """One expiry's contracts, paged by strike. Its prices are the morning's, not live."""
    return await chains.envelope(call, arguments)
