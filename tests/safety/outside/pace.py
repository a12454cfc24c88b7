"""Time that moves only while the app has nothing to do."""

import asyncio
import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest import mock

from kite_desktop.base.clock import Clock
from kite_desktop.broker.transport import Transport
from tests.support.clock import TUESDAY_MORNING


class StillClock(Clock):
    """Moves only when told to, so that a busy machine changes nothing and a wait costs nothing."""

    def __init__(self):
        self._passed = 0.0
        self._ticks = itertools.count()  # so that what comes later is later
        self._alarms = {}

    def monotonic(self):
        return self._passed + next(self._ticks) * 1e-8

    def now(self):
        return TUESDAY_MORNING + timedelta(seconds=self.monotonic())

    def advance(self, seconds):
        self._passed += seconds
        for ring, due in list(self._alarms.items()):
            if due <= self.monotonic():
                del self._alarms[ring]
                ring()

    @contextlib.asynccontextmanager
    async def timeout(self, seconds):
        async with asyncio.timeout(None if seconds > 0 else 0) as timeout:
            with self._alarm(seconds, lambda: timeout.expired() or timeout.reschedule(0)):
                yield

    async def _nap(self, seconds):
        woken = asyncio.Event()
        with self._alarm(seconds, woken.set):
            await woken.wait()

    @contextlib.contextmanager
    def _alarm(self, seconds, ring):
        self._alarms[ring] = self.monotonic() + seconds
        try:
            yield
        finally:
            self._alarms.pop(ring, None)


class Pace(contextlib.ExitStack):
    """The app is idle when it waits on no thread, and on no request but those that are stalled."""

    def __init__(self, clock, link):
        super().__init__()
        self.moved_at = 0.0
        self._clock, self._link = clock, link
        self._work = []
        self._watch(Transport, "send", asyncio.ensure_future)
        self._watch(ThreadPoolExecutor, "submit", lambda future: future)

    async def wait(self, seconds):
        await self.until_idle()
        while seconds > 0:
            hop = min(seconds, 1 if self._link.stalled else 2.5)
            self._clock.advance(hop)
            self.moved_at = self._clock.monotonic()
            self._link.release_due()
            await self.until_idle()
            seconds -= hop

    async def finish(self, work):
        task = asyncio.ensure_future(work)
        while not (await asyncio.wait([task], timeout=0.02))[0]:
            if self._link.stalled:
                await self.wait(1)
        task.result()

    async def until_idle(self):
        idle_turns = 0
        while idle_turns < 25:
            self._work = [it for it in self._work if not it.done()]
            is_busy = len(self._work) > len(self._link.stalled)
            idle_turns = 0 if is_busy else idle_turns + 1
            await asyncio.sleep(0.001 * is_busy)

    def _watch(self, owner, name, as_future):
        original = getattr(owner, name)

        def watched(*arguments, **options):
            self._work.append(future := as_future(original(*arguments, **options)))
            return future

        self.enter_context(mock.patch.object(owner, name, watched))
