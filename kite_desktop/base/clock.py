"""Time, behind one object so that tests can move it."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from zoneinfo import ZoneInfo

IST = ZoneInfo("Asia/Kolkata")

# Timers stand still while the machine sleeps, so a long wait looks at the wall clock this often.
_LONGEST_NAP = 60.0


class Clock:
    """The source of time, sleeps and timeouts."""

    def now(self) -> datetime:
        """The wall clock in IST. It counts time asleep, and can be set backwards."""
        return datetime.now(IST)

    def monotonic(self) -> float:
        return time.monotonic()

    def today(self) -> date:
        return self.now().date()

    async def sleep(self, seconds: float) -> None:
        end = self.monotonic() + seconds
        # Qt's timers fire up to 5% early.
        while (left := end - self.monotonic()) > 0:
            await self._nap(left)

    async def sleep_until(self, moment: datetime) -> None:
        """Return once the wall clock reaches `moment`, within a minute of waking from sleep."""
        while (left := (moment - self.now()).total_seconds()) > 0:
            await self._nap(min(left, _LONGEST_NAP))

    def timeout(self, seconds: float) -> AbstractAsyncContextManager[object]:
        """A deadline on this clock, like `asyncio.timeout`."""
        return asyncio.timeout(seconds)

    async def _nap(self, seconds: float) -> None:
        """Wait for about `seconds`. It may return early."""
        await asyncio.sleep(seconds)


def next_occurrence(at: time_of_day, after: datetime) -> datetime:
    """The first moment later than `after` at which an Indian clock shows `at`."""
    moment = datetime.combine(after.astimezone(IST).date(), at, IST)
    return moment if moment > after else moment + timedelta(days=1)
