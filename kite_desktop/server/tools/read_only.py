"""The read-only server's ten flat tools. Lists have no pages."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from kite_desktop.arguments.types import UPPER, WHOLE, Arguments, Exchange, Symbol, Text
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.suggestions import did_you_mean
from kite_desktop.server import main_fields
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.tool import H, Mode, NotedResult, Tool
from kite_desktop.server.tools import portfolio
from kite_desktop.server.tools.market import quotes
from kite_desktop.server.tools.market.instruments import require_index

tools: list[Tool] = []


def _flat(name: str, group: str) -> Callable[[H], H]:
    """Excluding `group`, the full server's tool for the same data, excludes this too."""

    def declare(handler: H) -> H:
        mode = Mode("", handler, draws_on=(group,))
        title = name.replace("_", " ").capitalize()
        tools.append(Tool(name, title, mode.summary, selector=None, modes={"": mode}))
        return handler

    return declare


class Instruments(Arguments):
    instruments: Annotated[list[Symbol], Field(min_length=1, max_length=1000)] = Field(
        description=quotes.EXAMPLE_IDS
    )


class Query(Arguments):
    query: Text = Field(description="Such as infosys, or nifty 26000 ce")
    exchange: Exchange | None = None
    type: Annotated[Literal["EQ", "FUT", "CE", "PE"], UPPER] | None = None
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 25


_flat("get_profile", "portfolio")(portfolio.profile)


@_flat("get_holdings", "portfolio")
async def holdings(call: Call, _: Arguments) -> Shortenable:
    """Long-term holdings. `quantity` leaves out T1, pledged and MTF shares."""
    return main_fields.HOLDINGS.of(await call.kite.holdings())


@_flat("get_positions", "portfolio")
async def positions(call: Call, _: Arguments) -> Shortenable:
    """Positions: `day` is today's trading, `net` the exposure. Never sum the two."""
    views = await call.kite.positions()
    return main_fields.POSITIONS.of(portfolio.in_one_list(views), views)


_flat("get_funds", "portfolio")(portfolio.margins)


@_flat("get_orders", "orders")
async def orders(call: Call, _: Arguments) -> Shortenable:
    """Today's order book, with each order's status and fills."""
    return main_fields.ORDERS.of(await call.kite.orders())


@_flat("get_trades", "orders")
async def trades(call: Call, _: Arguments) -> Shortenable:
    """Today's fills."""
    return main_fields.TRADES.of(await call.kite.trades())


@_flat("quote", "market")
async def quote(call: Call, arguments: Instruments) -> Shortenable:
    """Full quotes by id, with depth, OI and timestamps. Ask for many in one call."""
    return await _by_id(call, arguments, Detail.FULL)


@_flat("ltp", "market")
async def ltp(call: Call, arguments: Instruments) -> Shortenable:
    """Last prices by id. Only `quote` says when they are from."""
    return await _by_id(call, arguments, Detail.LTP)


@_flat("ohlc", "market")
async def ohlc(call: Call, arguments: Instruments) -> Shortenable:
    """Last prices by id, with the day's open, high and low, and the previous close."""
    return await _by_id(call, arguments, Detail.OHLC)


@_flat("search_instruments", "market")
async def search_instruments(call: Call, arguments: Query) -> list[Row] | Shortenable:
    """The instruments that a name or symbol most likely means, best first."""
    index = await require_index(call)
    found = index.best_matches(arguments.query, arguments.limit, arguments.exchange, arguments.type)
    # `expiry` is what Kite's instrument CSV calls it.
    rows = [record | {"expiry": record["expiry_date"]} for record in found]
    return rows if "limit" in arguments.model_fields_set else main_fields.MATCHES.of(rows)


async def _by_id(call: Call, arguments: Instruments, detail: Detail) -> Shortenable:
    envelope = await quotes.envelope(call, arguments.instruments, detail)
    return quotes.fitting(envelope).changed(_without_envelope)


def _without_envelope(envelope: Row) -> Row | NotedResult:
    data, meta = envelope["data"], envelope["meta"]
    notes = [meta["note"]] if "note" in meta else []
    if missing := meta["missing_instruments"]:
        near = [each for ids in meta.get("suggestions", {}).values() for each in ids]
        notes.append(f"No quote was found for {', '.join(missing)}. {did_you_mean(near)}")
    return NotedResult(data, " ".join(notes)) if notes else data
