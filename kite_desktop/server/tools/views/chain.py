"""An option chain with quotes, opened at the money."""

from typing import Any

from kite_desktop.arguments.types import Day, Exchange, Symbol
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.chain import Chain
from kite_desktop.catalog.record import Record
from kite_desktop.finance.options import forward_from_parity, max_pain, put_call_ratio
from kite_desktop.insights.option_chain import find_chain
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Paged
from kite_desktop.server.tools.market.instruments import require_index, source_meta
from kite_desktop.server.tools.views.tables import change_percent, price


class Strikes(Paged):
    underlying: Symbol = "NIFTY"
    exchange: Exchange | None = None
    expiry: Day | None = None


async def option_chain(call: Call, arguments: Strikes) -> dict[str, Any]:
    """Every price is from a quote. The catalog's price only helps to choose the first row."""
    index, now = await require_index(call), call.account.clock.now()
    chain = find_chain(index, arguments.underlying, arguments.expiry, now, arguments.exchange)
    underlying = chain.spot or chain.future
    contracts = [side for it in chain.strikes for side in (it.call, it.put)]
    meta = source_meta(call, index)
    try:
        ids = [record["id"] for record in (underlying, *contracts) if record]
        quotes = await call.account.quotes.get(ids, Detail.FULL, call.client)
    except KiteError as error:
        quotes, meta["live_quote_error"] = {}, error.for_assistant()

    rows = [
        {"strike": it.strike, "call": _quoted(it.call, quotes), "put": _quoted(it.put, quotes)}
        for it in chain.strikes
    ]
    spot = _quoted(underlying, quotes)
    # A commodity's options have no spot price, and expire before their future does.
    last = (spot or {}).get("last_price") or forward_from_parity(
        *_by_strike(rows, "last_price"), years=0, rate=0
    )
    centre = _centre(chain, last or (price(underlying, "last_price") if underlying else None))
    if "start" not in arguments.model_fields_set:
        start = max(min(centre - arguments.limit // 2, len(rows) - arguments.limit), 0)
        arguments = arguments.model_copy(update={"start": start})
    data = rows[arguments.start : arguments.start + arguments.limit]
    return {
        "data": data,
        "pagination": arguments.pagination(len(rows), len(data)),
        "name": chain.name,
        "underlying": spot,
        "expiry": chain.expiry.isoformat(),
        "expiries": [expiry.isoformat() for expiry in chain.expiries],
        "centre": centre,
        "at_the_money": rows[centre]["strike"] if last else None,
        "totals": _open_interest(rows),
        "meta": meta | {"live_quote_enriched": bool(quotes)},
    }


def _quoted(record: Record | None, quotes: dict[str, Row]) -> Row | None:
    if not record:
        return None
    quote = quotes.get(record["id"], {})
    last, close = price(quote, "last_price"), price(quote.get("ohlc") or {}, "close")
    return {
        "id": record["id"],
        "last_price": last,
        "change_percent": change_percent(close, last),
        "oi": quote.get("oi"),
    }


def _centre(chain: Chain, level: float | None) -> int:
    """The place of the strike nearest to a level, or of the middle one."""
    if not level:
        return len(chain.strikes) // 2
    gaps = [abs(it.strike - level) for it in chain.strikes]
    return gaps.index(min(gaps))


def _by_strike(rows: list[Row], field: str) -> tuple[dict[float, Any], dict[float, Any]]:
    calls, puts = (
        {row["strike"]: row[side][field] for row in rows if row[side] and row[side][field]}
        for side in ("call", "put")
    )
    return calls, puts


def _open_interest(rows: list[Row]) -> Row:
    calls, puts = _by_strike(rows, "oi")
    ratio = put_call_ratio(calls, puts)
    return {
        "put_call_ratio": None if ratio is None else round(ratio, 2),
        "max_pain": max_pain(calls, puts),
    }
