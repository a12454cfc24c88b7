"""The exchanges' hours and holidays, in IST. They only inform: Kite decides what it takes."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from kite_desktop.base.clock import IST
from kite_desktop.broker.models.order import Order


@dataclass(frozen=True)
class Hours:
    """One exchange's trading day."""

    pre_open: time
    opens: time
    closes: time  # the end of regular trading
    last_trade: time  # after any closing auction and post-close session
    options_expire: time
    square_off: time | None  # about when Kite closes MIS positions; None: just before the close
    square_off_remark: str = ""


_SHARES = Hours(
    pre_open=time(9),
    opens=time(9, 15),
    closes=time(15, 30),
    last_trade=time(16),
    options_expire=time(15, 30),
    square_off=time(15, 25),
    square_off_remark=" (15:12 for shares that have F&O)",
)
_DERIVATIVES = replace(_SHARES, closes=time(15, 45), last_trade=time(15, 45), square_off_remark="")
_CURRENCIES = Hours(
    pre_open=time(9),
    opens=time(9),
    closes=time(17),
    last_trade=time(17),
    options_expire=time(12, 30),
    square_off=time(16, 45),
)
_COMMODITIES = Hours(
    pre_open=time(9),
    opens=time(9),
    closes=time(23, 30),
    last_trade=time(23, 30),
    options_expire=time(23, 30),
    square_off=None,
)
_COMMODITIES_IN_WINTER = replace(_COMMODITIES, closes=time(23, 55), last_trade=time(23, 55))
_HOURS = {
    **dict.fromkeys(("NSE", "BSE"), _SHARES),
    **dict.fromkeys(("NFO", "BFO"), _DERIVATIVES),
    **dict.fromkeys(("CDS", "BCD"), _CURRENCIES),
    **dict.fromkeys(("MCX", "NCO"), _COMMODITIES),
}
_CLOSING_AUCTION_ENDS, _POST_CLOSE_OPENS = time(15, 40), time(15, 50)
_SQUARE_OFF_NOTICE = timedelta(minutes=45)

BELL = _SHARES.closes
EQUITY_CLOSE = _SHARES.last_trade
LAST_CLOSE = _COMMODITIES_IN_WINTER.last_trade


def _days(year: int, month_days: str) -> frozenset[date]:
    return frozenset(date.fromisoformat(f"{year}-{it}") for it in month_days.split())


# NSE's and BSE's, on weekdays. Commodities trade in the evening on most of them.
_HOLIDAYS = _days(
    2026,
    "01-15 01-26 03-03 03-26 03-31 04-03 04-14 05-01 05-28 06-26 09-14 10-02 10-20 11-10 11-24 "
    "12-25",
)
# From published calendars, with no exchange circular to confirm them.
_LIKELY_HOLIDAYS = _days(2027, "01-26 03-10 03-22 03-26 04-14 04-15 04-19 05-17 06-16 10-29")


def hours_of(exchange: str, day: date) -> Hours:
    """An exchange that is not in the table is given the longest hours."""
    hours = _HOURS.get(exchange, _COMMODITIES_IN_WINTER)
    # Commodities follow New York, so they close later while it is on standard time.
    is_summer = datetime.combine(day, time(12), ZoneInfo("America/New_York")).dst()
    return _COMMODITIES_IN_WINTER if hours is _COMMODITIES and not is_summer else hours


def is_trading_day(day: date) -> bool:
    """Whether shares trade on it. A holiday that is only likely counts as a trading day."""
    return is_weekday(day) and day not in _HOLIDAYS


def close_of(exchange: str, day: date) -> datetime:
    """When that day's last trade can be made."""
    return datetime.combine(day, hours_of(exchange, day).last_trade, IST)


def expiry_of(exchange: str, day: date) -> datetime:
    """When the options that expire on that day do so."""
    return datetime.combine(day, _HOURS.get(exchange, _SHARES).options_expire, IST)


def closed_note(exchange: str, now: datetime) -> str | None:
    """Such as "NSE is closed until 09:15 tomorrow". None if it may be trading."""
    now = now.astimezone(IST)
    hours = hours_of(exchange, now.date())
    is_in_hours = hours.pre_open <= now.time() < hours.last_trade
    if exchange not in _HOURS or (is_in_hours and _opens_on(exchange, now.date())):
        return None
    return f"{exchange} is closed until {_next_opening(exchange, now)}"


def hours_note(order: Order, now: datetime) -> str | None:
    """What the time of day means for an order sent now, if it means anything."""
    if (exchange := order.exchange) not in _HOURS:
        return None
    now = now.astimezone(IST)
    today, at = now.date(), now.time()
    hours = hours_of(exchange, today)
    is_amo = order.variety == "amo"

    if closed := closed_note(exchange, now):
        if is_amo:
            return f"{closed}, when this after-market order goes to it."
        return f"{closed}; Kite will refuse this unless it is an after-market order."
    if today in _HOLIDAYS | _LIKELY_HOLIDAYS:
        return f"{exchange} may be closed for a holiday today."
    if is_amo and at >= hours.opens:
        return (
            f"{exchange} is still trading, so Kite is likely to refuse an after-market order "
            f"before {hours.last_trade:%H:%M}."
        )
    return None if is_amo else _session_note(exchange, hours, at) or _mis_note(order, hours, now)


def _session_note(exchange: str, hours: Hours, at: time) -> str | None:
    if at < hours.opens:
        return f"{exchange} is in its pre-open session until {hours.opens:%H:%M}."
    if at < hours.closes:
        return None
    ended = f"Regular trading on {exchange} ended at {hours.closes:%H:%M}"
    if at < _CLOSING_AUCTION_ENDS:
        return f"{ended}; only the closing auction is on, until {_CLOSING_AUCTION_ENDS:%H:%M}."
    return (
        f"{ended}; what is left is the post-close session, from {_POST_CLOSE_OPENS:%H:%M} to "
        f"{hours.last_trade:%H:%M}, at the closing price."
    )


def _mis_note(order: Order, hours: Hours, now: datetime) -> str | None:
    square_off = datetime.combine(now.date(), hours.square_off or hours.closes, IST)
    if order.product != "MIS" or now < square_off - _SQUARE_OFF_NOTICE:
        return None
    when = f"{'at about' if hours.square_off else 'shortly before'} {square_off:%H:%M}"
    return f"Kite squares off MIS positions {when}{hours.square_off_remark}."


def is_weekday(day: date) -> bool:
    return day.isoweekday() <= 5


def _opens_on(exchange: str, day: date) -> bool:
    return is_weekday(day) if _HOURS[exchange] is _COMMODITIES else is_trading_day(day)


def _next_opening(exchange: str, now: datetime) -> str:
    """Such as "09:15 on Monday"."""
    opens, today = _HOURS[exchange].opens, now.date()
    day = today if now.time() < opens else today + timedelta(days=1)
    while not _opens_on(exchange, day):
        day += timedelta(days=1)
    named = {0: "today", 1: "tomorrow"}.get((day - today).days, f"on {day:%A}")
    doubt = ", or later if that is a holiday" * (day in _HOLIDAYS | _LIKELY_HOLIDAYS)
    return f"{opens:%H:%M} {named}{doubt}"
