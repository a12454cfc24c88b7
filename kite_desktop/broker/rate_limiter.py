"""The one rate limiter: all of a profile's requests, from every client, wait their turn here."""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from kite_desktop.base.clock import Clock


class Lane(Enum):
    QUOTES = auto()
    CANDLES = auto()
    ORDERS = auto()
    OTHER = auto()


# For each lane, its limits as (requests, seconds).
Limits = Mapping[Lane, Sequence[tuple[int, float]]]

KITE_LIMITS: Limits = {
    Lane.QUOTES: [(1, 1)],
    Lane.CANDLES: [(3, 1)],
    Lane.ORDERS: [(10, 1), (400, 60)],
    Lane.OTHER: [(10, 1)],
}

# Kite counts arrivals, and the network can bring two requests closer together than we sent them.
_JITTER = 0.08


class Turn:
    """Leave to send one request."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.used_at = clock.monotonic()

    def use(self) -> None:
        """Count from now. A request that must first connect leaves well after its turn came."""
        self.used_at = self._clock.monotonic()


class RateLimiter:
    def __init__(self, clock: Clock, limits: Limits = KITE_LIMITS) -> None:
        self._clock = clock
        self._queues = {lane: asyncio.Lock() for lane in Lane}
        self._windows = {
            lane: [(deque[Turn](maxlen=count), span) for count, span in limits.get(lane, ())]
            for lane in Lane
        }

    async def turn(self, lane: Lane) -> Turn:
        """Return when one request may go, first come first served."""
        async with self._queues[lane]:
            while (wait := self._wait(lane)) > 0:
                await self._clock.sleep(wait)
            turn = Turn(self._clock)
            for recent, _ in self._windows[lane]:
                recent.append(turn)
            return turn

    async def spare_turn(self, lane: Lane) -> Turn:
        """Return when one request may go and no other is waiting to."""
        while (wait := self._wait(lane)) > 0 or self._queues[lane].locked():
            await self._clock.sleep(max(wait, _JITTER))
        return await self.turn(lane)

    def renew(self, lane: Lane, turn: Turn) -> bool:
        """Count an unused turn from now. False if its place has meanwhile gone to another."""
        turn.use()
        return all(turn in recent for recent, _ in self._windows[lane])

    def _wait(self, lane: Lane) -> float:
        now = self._clock.monotonic()
        waits = (
            recent[0].used_at + span + _JITTER - now
            for recent, span in self._windows[lane]
            if len(recent) == recent.maxlen
        )
        return max(waits, default=0)
