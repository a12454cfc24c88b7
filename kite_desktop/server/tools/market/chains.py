"""Option chains, a page of strikes at a time."""

from typing import Any

from pydantic import Field

from kite_desktop.arguments.types import Day, Exchange, Symbol, Text
from kite_desktop.base.errors import InvalidInput
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Page, Paged
from kite_desktop.server.tools.market.instruments import Verbosity, require_index, source_meta

_NOT_LIVE = "Prices here are the catalog's reference prices. For current ones, use mode 'quote'."


class ChainPage(Paged):
    or_else = ", or get the strikes near the money, with live prices, from insights options."

    underlying: Symbol = Field(description="Such as NIFTY or INFY")
    exchange: Exchange | None = None
    expiry: Day | None = Field(None, description="YYYY-MM-DD; the nearest by default")
    snapshot: Text | None = Field(None, description="Page one's meta.catalog_revision")
    verbosity: Verbosity = "compact"


async def envelope(call: Call, arguments: ChainPage) -> Page:
    index = await require_index(call)
    if arguments.snapshot not in (None, index.revision):
        raise InvalidInput(
            "The catalog has changed since that snapshot. Start again from page one."
        )
    chain = index.option_chain(
        arguments.underlying,
        arguments.exchange,
        arguments.expiry,
        call.account.clock.today(),
        arguments.start,
        arguments.limit,
        compact=arguments.verbosity == "compact",
    )

    def page_of(count: int) -> dict[str, Any]:
        is_complete = count == chain.total_strikes
        return {
            "data": {
                "exchange": chain.exchange,
                "underlying_exchange": chain.underlying_exchange,
                "underlying_name": chain.underlying_name,
                "underlying": chain.spot,
                "future": chain.future,
                "expiry": chain.expiry.isoformat(),
                "expiry_type": chain.expiry_type,
                "expiries": [expiry.isoformat() for expiry in chain.expiries],
                "strikes": [
                    {"strike": it.strike, "call": it.call, "put": it.put}
                    for it in chain.strikes[:count]
                ],
                "loaded_at": index.loaded_at.isoformat(),
                "active_policy": "active_derivatives_only",
            },
            "pagination": arguments.pagination(chain.total_strikes, count),
            "meta": source_meta(call, index)
            | {
                "timezone": "Asia/Kolkata",
                "catalog_revision": index.revision,
                "pagination_unit": "strikes",
                "total_strikes": chain.total_strikes,
                "complete": is_complete,
                "truncated": not is_complete,
                "scope": "selected_expiry",
                "timestamp_note": _NOT_LIVE,
            },
        }

    return arguments.fitting(len(chain.strikes), page_of)
