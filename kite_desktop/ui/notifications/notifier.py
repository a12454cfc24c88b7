"""Tells the person things, in order, and keeps the details off a locked screen."""

import asyncio
import sys
from collections.abc import Callable

from kite_desktop.base.frontend import Notice
from kite_desktop.base.redaction import redact
from kite_desktop.base.tasks import Tasks
from kite_desktop.base.text import plain
from kite_desktop.desktop import screen_lock
from kite_desktop.ui.tray import Tray

if sys.platform == "linux":
    from kite_desktop.ui.notifications.dbus import NotificationBus


class Notifier:
    def __init__(self, tray: Tray) -> None:
        self._tray = tray
        if sys.platform == "linux":
            self._bus = NotificationBus()
        self._turn = asyncio.Lock()
        self._tasks = Tasks()

    def show(self, notice: Notice, on_click: Callable[[], object] | None = None) -> None:
        self._tasks.start(self._deliver(notice, on_click))

    def pin(self, notice: Notice, on_click: Callable[[], object]) -> None:
        """Show it until `unpin`, where the desktop allows. Only one may be pinned at a time."""
        self._tasks.start(self._deliver(notice, on_click, is_pinned=True))

    def unpin(self) -> None:
        self._tasks.start(self._withdraw())

    async def close(self) -> None:
        await self._tasks.cancel()
        await self._withdraw()
        if sys.platform == "linux":
            await self._bus.close()

    async def _withdraw(self) -> None:
        async with self._turn:
            if sys.platform == "linux":
                await self._bus.unpin()

    async def _deliver(
        self, notice: Notice, on_click: Callable[[], object] | None, *, is_pinned: bool = False
    ) -> None:
        async with self._turn:
            title = plain(notice.title)
            body = "" if await screen_lock.is_locked() else plain(redact(notice.body))
            if sys.platform == "linux" and await self._bus.show(
                title, body, on_click, is_pinned=is_pinned
            ):
                return
            # Windows shows nothing for an empty body.
            self._tray.show_message(title, body or " ", on_click)
