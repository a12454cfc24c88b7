"""An option chain with quotes, opened at the money."""

from typing import Any

from kite_desktop.arguments.types import Day, Exchange, Symbol
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.quote import parse_quotes
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.record import Record
from kite_desktop.insights.chain_prices import PricedChain, find_chain, ids_to_quote
from kite_desktop.insights.figures import price
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Paged
from kite_desktop.server.tools.market.instruments import require_index, source_meta
from kite_desktop.server.tools.views.tables import change_percent


class Strikes(Paged):
    underlying: Symbol = "NIFTY"
    exchange: Exchange | None = None
    expiry: Day | None = None


async def option_chain(call: Call, arguments: Strikes) -> dict[str, Any]:
    index, now = await require_index(call), call.account.clock.now()
    chain = find_chain(index, arguments.underlying, arguments.expiry, now, arguments.exchange)
    meta = source_meta(call, index)
    try:
        quotes = await call.account.quotes.get(ids_to_quote(chain), Detail.FULL, call.client)
    except KiteError as error:
        quotes, meta["live_quote_error"] = {}, error.for_assistant()

    priced, count = PricedChain(chain, parse_quotes(quotes), now), len(chain.strikes)
    if "start" not in arguments.model_fields_set:
        start = max(min(priced.centre - arguments.limit // 2, count - arguments.limit), 0)
        arguments = arguments.model_copy(update={"start": start})
    data = [
        {"strike": it.strike, "call": _quoted(it.call, priced), "put": _quoted(it.put, priced)}
        for it in chain.strikes[arguments.start : arguments.start + arguments.limit]
    ]
    return {
        "data": data,
        "pagination": arguments.pagination(count, len(data)),
        "name": chain.name,
        "underlying": _quoted(chain.spot or chain.future, priced),
        "expiry": chain.expiry.isoformat(),
        "expiries": [expiry.isoformat() for expiry in chain.expiries],
        "centre": priced.centre,
        "at_the_money": priced.at_the_money,
        "totals": priced.open_interest_totals,
        "meta": meta | {"live_quote_enriched": bool(quotes)},
    }


def _quoted(record: Record | None, priced: PricedChain) -> Row | None:
    if not record:
        return None
    quote = priced.quote(record["id"])
    return {
        "id": record["id"],
        "last_price": price(quote.last_price),
        "change_percent": change_percent(quote.previous_close, quote.last_price),
        "oi": priced.open_interest(record["id"]),
    }
