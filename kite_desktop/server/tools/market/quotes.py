"""Quotes, with every miss named."""

from typing import Annotated, Any

from pydantic import Field

from kite_desktop.arguments.types import Arguments, Symbol
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.instrument import unprefixed
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.tool import ErrorResult

EXAMPLE_IDS = "Ids such as NSE:INFY or NSE:NIFTY 50"

_CATALOG_TIMEOUT = 3.0
_MOST_SUGGESTIONS = 5
_NO_TIMESTAMP = (
    "Kite gives no timestamp here, and the time of receipt is not the time of the price. "
    "Mode 'quote' has timestamp and last_trade_time."
)


class Instruments(Arguments):
    instruments: Annotated[list[Symbol], Field(min_length=1, max_length=500)] = Field(
        description=EXAMPLE_IDS
    )


def canonical_id(index: Index | None, text: str) -> str:
    return (index.quote_id(text) if index else None) or ":".join(unprefixed(None, text))


async def envelope(call: Call, instruments: list[str], detail: Detail) -> dict[str, Any]:
    index = await call.account.catalog.ready(_CATALOG_TIMEOUT)
    ids = [canonical_id(index, each) async for each in in_slices(instruments)]
    wanted = list(dict.fromkeys(ids))
    data = await call.account.quotes.get(wanted, detail, call.client)
    missing = [each for each in wanted if each not in data]
    meta: dict[str, Any] = {
        "requested_count": len(wanted),
        "returned_count": len(data),
        "missing_instruments": missing,
        "partial": bool(missing and data),
    }
    if detail is not Detail.FULL:
        meta |= {"as_of_available": False, "timestamp_note": _NO_TIMESTAMP}
    if index and missing:
        near = {each: index.near_matches(each) for each in missing[:_MOST_SUGGESTIONS]}
        meta["suggestions"] = {each: ids for each, ids in near.items() if ids}
    if not data:
        error = "No instrument was found. Correct the exchange or symbols, or search for them."
        raise ErrorResult({"data": {}, "meta": meta, "error": error})
    return {"data": {each: data[each] for each in wanted if each in data}, "meta": meta}


def fitting(whole: dict[str, Any]) -> Shortenable:
    """An envelope that may keep only the first quotes asked for."""
    found = list(whole["data"].items())

    def shortened(count: int) -> dict[str, Any]:
        note = (
            f"Only the first {count} of {len(found)} quotes fit one reply. "
            f"Ask again for the rest, from {found[count][0]} on."
        )
        cut = {"returned_count": count, "partial": True, "note": note}
        return {"data": dict(found[:count]), "meta": whole["meta"] | cut}

    return Shortenable(whole, len(found) - 1, shortened)
