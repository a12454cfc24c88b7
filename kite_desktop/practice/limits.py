"""Kite's rate limits."""

from collections import defaultdict, deque
from enum import Enum, auto

from kite_desktop.practice.protocol import Refusal


class Traffic(Enum):
    """A class of requests that share a rate limit."""

    QUOTES = auto()
    CANDLES = auto()
    ORDERS = auto()
    OTHER = auto()


# So many requests in so many seconds.
_LIMITS = {
    Traffic.QUOTES: ((1, 1),),
    Traffic.CANDLES: ((3, 1),),
    Traffic.ORDERS: ((10, 1), (400, 60), (5000, 86400)),
    Traffic.OTHER: ((10, 1),),
}


class Limiter:
    """The count of recent requests, by which one too many is refused."""

    def __init__(self) -> None:
        longest = max(most for limits in _LIMITS.values() for most, _ in limits)
        self._admitted: dict[Traffic, deque[float]] = defaultdict(lambda: deque(maxlen=longest))

    def admit(self, traffic: Traffic, now: float) -> None:
        admitted = self._admitted[traffic]
        for most, seconds in _LIMITS[traffic]:
            if len(admitted) >= most and now - admitted[-most] < seconds:
                too_many_orders = "Maximum allowed order requests exceeded."
                message = too_many_orders if seconds > 1 else "Too many requests"
                raise Refusal(message, "NetworkException", 429)
        admitted.append(now)
