"""An option chain with quotes, opened at the money, with what is held in it."""

from collections import Counter
from typing import Any

from kite_desktop.arguments.types import Day, Exchange, Price, Symbol
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.errors import NotInPlan
from kite_desktop.broker.models.quote import parse_quotes
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.record import Record
from kite_desktop.insights.chain_prices import PricedChain, find_chain, ids_to_quote
from kite_desktop.insights.figures import price
from kite_desktop.insights.option_chain import held_on
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Paged
from kite_desktop.server.tools.market.instruments import require_index, source_meta
from kite_desktop.server.tools.views.tables import change_percent, gaps


class Strikes(Paged):
    underlying: Symbol = "NIFTY"
    exchange: Exchange | None = None
    expiry: Day | None = None
    strike: Price | None = None


async def option_chain(call: Call, arguments: Strikes) -> dict[str, Any]:
    index, now = await require_index(call), call.account.clock.now()
    chain = find_chain(index, arguments.underlying, arguments.expiry, now, arguments.exchange)
    meta = source_meta(call, index)
    try:
        quotes = await call.account.quotes.get(ids_to_quote(chain), Detail.FULL, call.client)
    except NotInPlan as error:  # on any other failure, the page keeps the prices that it has
        quotes, meta["live_quote_error"] = {}, error.for_assistant()
    with_positions = "portfolio" not in call.client.excluded
    snapshot = await read_snapshot(call.account, *[Part.POSITIONS] * with_positions)
    held: Counter[str] = Counter()
    for position in held_on(snapshot, chain):
        held[position.id] += position.row.quantity

    priced, count = PricedChain(chain, await parse_quotes(quotes), now), len(chain.strikes)
    centre = priced.place_of(float(arguments.strike)) if arguments.strike else priced.centre
    if "start" not in arguments.model_fields_set:
        start = max(min(centre - arguments.limit // 2, count - arguments.limit), 0)
        arguments = arguments.model_copy(update={"start": start})
    data = [
        {
            "strike": it.strike,
            "call": _quoted(it.call, priced, held),
            "put": _quoted(it.put, priced, held),
        }
        async for it in in_slices(chain.strikes[arguments.start :][: arguments.limit])
    ]
    return {
        "data": data,
        "pagination": arguments.pagination(count, len(data)),
        "name": chain.name,
        "exchange": chain.exchange,
        "underlying": _quoted(chain.spot or chain.future, priced, held),
        "expiry": chain.expiry.isoformat(),
        "expiries": [expiry.isoformat() for expiry in chain.expiries],
        "centre": centre,
        "at_the_money": priced.at_the_money,
        "totals": priced.open_interest_totals,
        "peaks": priced.open_interest_peaks,
        "held_count": len(held),
        "missing": gaps(positions=snapshot.positions) if with_positions else {},
        "meta": meta | {"live_quote_enriched": bool(quotes)},
    }


def _quoted(record: Record | None, priced: PricedChain, held: Counter[str]) -> Row | None:
    if not record:
        return None
    quote = priced.quote(record["id"])
    return {
        "id": record["id"],
        "last_price": price(quote.last_price),
        "change_percent": change_percent(quote.previous_close, quote.last_price),
        "oi": priced.open_interest(record["id"]),
        **({"held": quantity} if (quantity := held[record["id"]]) else {}),
    }
