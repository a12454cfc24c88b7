"""Searching the catalog, and looking up one instrument."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kite_desktop.arguments.types import LOWER, Exchange, Symbol, Text, Token
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.record import Record, compact
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Page, PagedRows
from kite_desktop.server.tools.market.instruments import (
    Verbosity,
    not_found,
    require_index,
    source_meta,
)

SearchMode = Literal[
    "search",
    "get_by_id",
    "get_by_tradingsymbol",
    "get_by_isin",
    "get_by_inst_token",
    "get_by_exch_token",
]
SearchField = Annotated[Literal["id", "name", "isin", "tradingsymbol", "underlying"], LOWER]

_NEEDS: dict[SearchMode, tuple[str, ...]] = {
    "search": ("query",),
    "get_by_id": ("id",),
    "get_by_tradingsymbol": ("exchange", "tradingsymbol"),
    "get_by_isin": ("isin",),
    "get_by_inst_token": ("inst_token",),
    "get_by_exch_token": ("exchange", "exch_token"),
}
_LOOKUP_ARGUMENTS = {name for names in _NEEDS.values() for name in names}
# Each field that a live quote replaces or adds, and its name in the quote.
_LIVE_FIELDS = {
    "last_price": "last_price",
    "lower_circuit_limit": "lower_circuit_limit",
    "upper_circuit_limit": "upper_circuit_limit",
    "ohlc": "ohlc",
    "quote_timestamp": "timestamp",
}


class Search(PagedRows):
    search_mode: Annotated[SearchMode, LOWER] = "search"
    query: Text | None = Field(None, description="Such as infosys, or nifty 26000 ce")
    filter_on: SearchField = "id"
    id: Symbol | None = None
    exchange: Exchange | None = None
    tradingsymbol: Symbol | None = None
    isin: Symbol | None = None
    inst_token: Token | None = None
    exch_token: Token | None = None
    verbosity: Verbosity = "compact"
    include_live_quote: bool = False


def fitting(arguments: Search, whole: dict[str, Any]) -> Page:
    rows, total = whole["data"], whole["pagination"]["total"]
    return arguments.fitting(
        len(rows),
        lambda it: whole | {"data": rows[:it], "pagination": arguments.pagination(total, it)},
    )


async def envelope(call: Call, arguments: Search) -> dict[str, Any]:
    needed = _NEEDS[arguments.search_mode]
    _require(arguments, needed)
    index = await require_index(call)
    meta = source_meta(call, index)
    is_compact = arguments.verbosity == "compact" and not arguments.fields
    start, limit = arguments.start, arguments.limit
    if arguments.search_mode == "search" and (query := arguments.query):
        data, total = index.search(query, arguments.filter_on, start, limit, compact=is_compact)
        if start == 0:
            meta |= _best(index.best_matches(query, exchange=arguments.exchange, compact=True))
    else:
        found = _look_up(index, arguments)
        total, data = len(found), found[start : start + limit]
        data = list(map(compact, data)) if is_compact else data
    # Zerodha's server ignores these, so calls that were written for it may carry them.
    if unused := sorted(arguments.model_fields_set & _LOOKUP_ARGUMENTS - {*needed}):
        meta["not_applied_to_data"] = unused
    if arguments.include_live_quote:
        meta |= await _enrich(call, data)
    rows, absent = arguments.select(data)
    pagination = arguments.pagination(total, len(rows))
    return {"data": rows, "pagination": pagination, "meta": meta | absent}


def _best(records: list[Record]) -> dict[str, Any]:
    """The best matches, or none and the weak guesses, so that one can't be taken for the other."""
    reasons = [record.pop("guess") for record in records if "guess" in record]
    if not reasons:
        return {"best_matches": records}
    return {"best_matches": [], "guesses": records, "guess_reason": reasons[0]}


def _require(arguments: Search, needed: tuple[str, ...]) -> None:
    given = arguments.model_fields_set
    if missing := [name for name in needed if name not in given]:
        faults = (
            f"{name}: is required for search_mode {arguments.search_mode}" for name in missing
        )
        fitting = [mode for mode, names in _NEEDS.items() if given.issuperset(names)]
        hint = f" These arguments fit search_mode {fitting[0]}." if fitting else ""
        raise InvalidInput(f"Invalid arguments: {'; '.join(faults)}.{hint}")


def _look_up(index: Index, arguments: Search) -> list[Record]:
    name, record = None, None
    match arguments:
        case Search(search_mode="get_by_isin", isin=str(isin)):
            if records := index.by_isin(isin):
                return records
        case Search(search_mode="get_by_inst_token", inst_token=int(token)):
            record = index.by_token(token)
        case Search(search_mode="get_by_exch_token", exchange=str(exchange), exch_token=int(token)):
            record = index.by_exchange_token(exchange, token)
        case Search(search_mode="get_by_id", id=str(id)):
            record = index.record(name := id if ":" in id else f"NSE:{id}")
        case _:
            record = index.record(name := f"{arguments.exchange}:{arguments.tradingsymbol}")
    if not record:
        raise not_found(index, name)
    return [record]


async def _enrich(call: Call, records: list[Record]) -> dict[str, Any]:
    """Put live values into the records that have a quote. The rest keep the morning's."""
    ids, meta = [record["id"] for record in records], {}
    try:
        quotes = await call.account.quotes.get(ids, Detail.FULL, call.client)
    except KiteError as error:
        quotes, meta = {}, {"live_quote_error": error.for_assistant()}
    for record in records:
        quote = quotes.get(record["id"], {})
        record |= {ours: quote[kites] for ours, kites in _LIVE_FIELDS.items() if kites in quote}
    return meta | {
        "live_quote_enriched": bool(quotes),
        "live_quote_fields": list(_LIVE_FIELDS) if quotes else [],
        "missing_live_quotes": [each for each in ids if each not in quotes],
    }
