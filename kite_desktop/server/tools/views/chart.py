"""An instrument's candles, and their change over the span."""

from datetime import date, timedelta
from typing import Any

from kite_desktop.broker.candles import intervals_within_limit
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.instrument import split_id
from kite_desktop.server.call import Call
from kite_desktop.server.tools.market import candles, quotes
from kite_desktop.server.tools.views.naming import named
from kite_desktop.server.tools.views.tables import change_percent

_TWO_SESSIONS = timedelta(days=10)  # however the holidays fall


async def historical(call: Call, span: candles.Span) -> dict[str, Any]:
    """One day's change is from the previous close, as a quote's is."""
    found, previous_close = await _fetch(call, span), None
    if (day := span.from_date.date()) == span.to_date.date():
        lately = await _fetch(call, span, interval="day", from_date=span.from_date - _TWO_SESSIONS)
        closes = {date.fromisoformat(row["date"][:10]): row["close"] for row in lately["data"]}
        if not found["data"] and day == call.account.clock.today() and closes:
            since, day = day - max(closes), max(closes)  # not open today, so the last session
            found = await _fetch(
                call, span, from_date=span.from_date - since, to_date=span.to_date - since
            )
        previous_close = next((closes[it] for it in reversed(closes) if it < day), None)
    id, end = _id_of(call, span), min(span.to_date, call.account.clock.now())
    return found | {
        **(named(call.account.catalog.lookup(), id) if id else {"id": None}),
        "interval": span.interval,
        "intervals": intervals_within_limit(split_id(id or "")[0], span.from_date, end),
        "totals": _totals(found["data"], previous_close) if found["data"] else None,
    }


async def _fetch(call: Call, span: candles.Span, **changes: Any) -> dict[str, Any]:
    return await candles.envelope(call, candles.Range.model_construct(**dict(span) | changes))


def _id_of(call: Call, span: candles.Span) -> str | None:
    index, token = call.account.catalog.index, span.instrument_token
    if span.id:
        return quotes.canonical_id(index, span.id)
    record = index.by_token(token) if index and token else None
    return record["id"] if record else None


def _totals(rows: list[Row], previous_close: float | None) -> Row:
    return {
        "count": len(rows),
        "close": rows[-1]["close"],
        "previous_close": previous_close,
        "change_percent": change_percent(previous_close or rows[0]["open"], rows[-1]["close"]),
        "high": max(row["high"] for row in rows),
        "low": min(row["low"] for row in rows),
    }
