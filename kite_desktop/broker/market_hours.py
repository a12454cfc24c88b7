"""When a day's trading is over. Holidays and special sessions are not known."""

from datetime import date, datetime, time

from kite_desktop.base.clock import IST

BELL = time(15, 30)
# Shares trade in a post-closing session until 16:00, and MCX runs to 23:55 in winter.
EQUITY_CLOSE = time(16, 0)
LAST_CLOSE = time(23, 55)

_CLOSES = {
    **dict.fromkeys(("NSE", "BSE", "NFO", "BFO"), EQUITY_CLOSE),
    **dict.fromkeys(("CDS", "BCD"), time(17, 0)),
}
_EXPIRIES = {
    **dict.fromkeys(("MCX", "NCO"), time(23, 30)),
    **dict.fromkeys(("CDS", "BCD"), time(12, 30)),
}


def close_of(exchange: str, day: date) -> datetime:
    return datetime.combine(day, _CLOSES.get(exchange, LAST_CLOSE), IST)


def expiry_of(exchange: str, day: date) -> datetime:
    """When the options that expire on that day do so."""
    return datetime.combine(day, _EXPIRIES.get(exchange, BELL), IST)
