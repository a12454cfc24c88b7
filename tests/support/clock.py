import asyncio
import contextlib
import time
from datetime import datetime, timedelta

from kite_desktop.base.clock import IST, Clock

TUESDAY_MORNING = datetime(2027, 1, 5, 10, 30, tzinfo=IST)


class MovableClock(Clock):
    """Runs at normal speed from a fixed moment, and jumps when told to."""

    def __init__(self, start=TUESDAY_MORNING):
        self._start = start
        self._origin = time.monotonic()
        self._skipped = 0.0
        self._wall_shift = 0.0
        self._nappers = set()
        self._timeouts = set()

    def monotonic(self):
        return time.monotonic() - self._origin + self._skipped

    def now(self):
        return self._start + timedelta(seconds=self.monotonic() + self._wall_shift)

    def advance(self, seconds):
        self._skipped += seconds
        for timeout in self._timeouts:
            if not timeout.expired():
                timeout.reschedule(timeout.when() - seconds)
        self._wake()

    def shift_wall_clock(self, seconds):
        """Move only the wall clock: forwards as a sleeping laptop does, or back as a person can."""
        self._wall_shift += seconds
        self._wake()

    @contextlib.asynccontextmanager
    async def timeout(self, seconds):
        async with asyncio.timeout(seconds) as timeout:
            self._timeouts.add(timeout)
            try:
                yield
            finally:
                self._timeouts.discard(timeout)

    def _wake(self):
        for napper in self._nappers:
            napper.set()

    async def _nap(self, seconds):
        woken = asyncio.Event()
        self._nappers.add(woken)
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await woken.wait()
        finally:
            self._nappers.discard(woken)
