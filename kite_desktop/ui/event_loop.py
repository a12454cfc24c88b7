"""The asyncio loop that runs inside Qt's.

It rests on three private names, all of which qasync itself needs from asyncio: `Handle._run`,
`_add_reader` and `_add_writer`.
"""

import asyncio
import heapq
import math
from collections import deque
from collections.abc import Callable
from contextvars import Context
from functools import partial

import qasync
from PySide6.QtCore import Q_ARG, QMetaObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from kite_desktop.ui.garbage import Collector

_SLICE = 0.002  # seconds of callbacks, after which Qt gets a turn: input, painting and sockets
_LONGEST_WAIT = 3600.0  # a Qt timer holds only 24 days

_Callback = Callable[..., object]


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    """qasync's loop, with one Qt timer for all callbacks.

    qasync alone starts a timer for each, which slows every tool call, and lets cancelled timers
    wake the app.
    """

    def __init__(self, application: QApplication) -> None:
        self._due: deque[asyncio.Handle] = deque()
        self._later: list[asyncio.TimerHandle] = []  # a heap
        self._is_dispatching = False
        self._collector: Collector | None = None
        self._wakeup = QTimer(application, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._wakeup.timeout.connect(self._dispatch)
        super().__init__(application)

    def call_soon(
        self, callback: _Callback, *args: object, context: Context | None = None
    ) -> asyncio.Handle:
        self._due.append(handle := asyncio.Handle(callback, args, self, context))
        self._schedule_wakeup()
        return handle

    def call_soon_threadsafe(
        self, callback: _Callback, *args: object, context: Context | None = None
    ) -> asyncio.Handle:
        self._due.append(handle := asyncio.Handle(callback, args, self, context))
        # By the timer, or this slice could follow another with no turn for Qt between them.
        queued = Qt.ConnectionType.QueuedConnection
        QMetaObject.invokeMethod(self._wakeup, "start", queued, Q_ARG(int, 0))
        return handle

    def call_later(
        self, delay: float, callback: _Callback, *args: object, context: Context | None = None
    ) -> asyncio.TimerHandle:
        handle = asyncio.TimerHandle(self.time() + delay, callback, args, self, context)
        heapq.heappush(self._later, handle)
        self._schedule_wakeup()
        return handle

    def take_over_garbage_collection(self) -> None:
        """From now on a collection has a turn to itself, on this thread."""
        self._collector = Collector()

    def close(self) -> None:
        super().close()
        self._wakeup.stop()

    # Since Python 3.15 asyncio passes these two a `context`, which qasync doesn't accept.

    def _add_reader(
        self, fd: int, callback: _Callback, *args: object, context: Context | None = None
    ) -> None:
        super()._add_reader(fd, _in_context(callback, context), *args)

    def _add_writer(
        self, fd: int, callback: _Callback, *args: object, context: Context | None = None
    ) -> None:
        super()._add_writer(fd, _in_context(callback, context), *args)

    def _dispatch(self) -> None:
        if self._is_dispatching or self.is_closed():  # a callback may process Qt's events
            return
        now = self.time()
        while self._later and self._later[0].when() <= now:
            self._due.append(heapq.heappop(self._later))
        self._is_dispatching = True
        try:
            if self._collector and self._collector.collect_if_due():
                return
            while self._due and self.time() < now + _SLICE:
                if not (handle := self._due.popleft()).cancelled():
                    handle._run()
            if self._collector:
                self._collector.count_work(self.time() - now)
        finally:
            self._is_dispatching = False
            self._schedule_wakeup()

    def _schedule_wakeup(self) -> None:
        if self._is_dispatching or self.is_closed():
            return
        while self._later and self._later[0].cancelled():
            heapq.heappop(self._later)
        if self._due:
            self._wakeup.start(0)
        elif self._later:
            wait = min(self._later[0].when() - self.time(), _LONGEST_WAIT)
            self._wakeup.start(max(math.ceil(wait * 1000), 0))
        else:
            self._wakeup.stop()


def _in_context(callback: _Callback, context: Context | None) -> _Callback:
    return callback if context is None else partial(context.run, callback)
