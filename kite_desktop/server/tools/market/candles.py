"""Historical candles."""

from datetime import date, datetime, time
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from kite_desktop.arguments.types import LOWER, Arguments, Symbol, Token
from kite_desktop.base.clock import IST
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.candles import END_OF_DAY, Candle, Interval, fetch_candles, named
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.tools.market.instruments import listed

_EARLIEST_YEAR, _LATEST_YEAR = 1990, 2200


def _moment(value: Any, bare_date_means: time) -> datetime:
    try:
        text = value.strip()
        if len(text) <= len("YYYY-MM-DD"):
            moment = datetime.combine(date.fromisoformat(text), bare_date_means)
        else:
            moment = datetime.fromisoformat(text)
    except (AttributeError, ValueError):
        raise ValueError("must be YYYY-MM-DD or YYYY-MM-DD HH:MM:SS") from None
    if not _EARLIEST_YEAR <= moment.year <= _LATEST_YEAR:
        raise ValueError(f"must be in the years {_EARLIEST_YEAR} to {_LATEST_YEAR}")
    return moment.replace(tzinfo=moment.tzinfo or IST).astimezone(IST)


_AS_TEXT = WithJsonSchema({"type": "string"})
Start = Annotated[datetime, PlainValidator(lambda it: _moment(it, time(0))), _AS_TEXT]
End = Annotated[datetime, PlainValidator(lambda it: _moment(it, END_OF_DAY)), _AS_TEXT]


class Span(Arguments):
    id: Symbol | None = Field(None, description="Such as NSE:INFY")
    instrument_token: Token | None = None
    interval: Annotated[Interval, LOWER]
    from_date: Start = Field(description="IST, as YYYY-MM-DD or YYYY-MM-DD HH:MM:SS")
    to_date: End


class Range(Span):
    continuous: bool = Field(False, description="Join a future's expiries; day candles only")
    oi: bool = False


async def envelope(call: Call, arguments: Range) -> dict[str, Any]:
    if arguments.from_date > arguments.to_date:
        raise InvalidInput("Invalid arguments: from_date: must not be after to_date.")
    token = arguments.instrument_token
    if arguments.id:
        found = (await listed(call, arguments.id)).instrument_token
        if token not in (None, found):
            raise InvalidInput(
                f"Invalid arguments: instrument_token: {arguments.id} has the token {found}."
            )
        token = found
    if not token:
        raise InvalidInput(
            "Invalid arguments: give an id, such as NSE:INFY, or an instrument_token."
        )
    rows = [named(it) async for it in in_slices(await _candles(call, token, arguments))]
    return {"data": rows, "meta": {"timezone": "Asia/Kolkata"}}


async def _candles(call: Call, token: int, asked: Range) -> list[Candle]:
    start, end = asked.from_date, asked.to_date
    if asked.interval == "day" and start.time() == time(0) and not (asked.continuous or asked.oi):
        return await call.account.candles.between(token, start.date(), end.date())
    # Days still to come hold no candles, so they neither cost requests nor count towards the limit.
    end = min(end, datetime.combine(call.account.clock.today(), END_OF_DAY, IST))
    return await fetch_candles(
        call.kite, token, asked.interval, start, end, continuous=asked.continuous, oi=asked.oi
    )


def fitting(whole: dict[str, Any]) -> Shortenable:
    """An envelope that may keep only the newest candles."""
    candles = whole["data"]

    def shortened(count: int) -> dict[str, Any]:
        before = candles[-count - 1]["date"]
        note = (
            f"Only the newest {count} of {len(candles)} candles fit one reply. For earlier ones, "
            f"ask again with to_date={before}, or use a longer interval or insights indicators."
        )
        cut = {"truncated": True, "total": len(candles), "next_to_date": before, "note": note}
        return {"data": candles[-count:], "meta": whole["meta"] | cut}

    return Shortenable(whole, len(candles) - 1, shortened)
