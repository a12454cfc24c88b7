"""Notifications on Linux, through the desktop's own service on D-Bus."""

import asyncio
import contextlib
import html
from collections.abc import Callable
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, Message, message_bus, new_method_call
from jeepney.io.asyncio import DBusRouter, open_dbus_connection
from jeepney.io.common import RouterClosed
from jeepney.wrappers import unwrap_msg

from kite_desktop.ui.application import APP_ID, APP_NAME, ICON_FILE

_NAME = "org.freedesktop.Notifications"
_SERVICE = DBusAddress("/org/freedesktop/Notifications", _NAME, _NAME)
_SIGNALS = MatchRule(type="signal", interface=_NAME, path=_SERVICE.object_path)
_TIMEOUT = 3.0
_DESKTOPS_CHOICE, _UNTIL_WITHDRAWN = -1, 0  # how long it shows
_NORMAL, _CRITICAL = 1, 2  # most desktops show only a critical one over a full-screen window

# No address, an address of an unknown kind, a refusal, a time-out, a hang-up, or no such service.
_FAILURES = (KeyError, RuntimeError, OSError, ValueError, EOFError, RouterClosed, DBusErrorResponse)


class NotificationBus:
    """Connects at first use, and stays connected to hear of clicks."""

    def __init__(self) -> None:
        self._router: DBusRouter | None = None
        self._on_click: dict[int, Callable[[], object]] = {}
        self._pinned: int | None = None
        self._cleanup = contextlib.AsyncExitStack()

    async def show(
        self, title: str, body: str, on_click: Callable[[], object] | None, *, is_pinned: bool
    ) -> bool:
        """Whether the desktop took it. Call it for one at a time."""
        try:
            async with asyncio.timeout(_TIMEOUT):
                (abilities,) = await self._call(new_method_call(_SERVICE, "GetCapabilities"))
                text = html.escape(body, quote=False) if "body-markup" in abilities else body
                actions = ["default", "Open"] if on_click else []
                hints = {
                    "desktop-entry": ("s", APP_ID),
                    "suppress-sound": ("b", True),
                    "urgency": ("y", _CRITICAL if is_pinned else _NORMAL),
                }
                lasts = _UNTIL_WITHDRAWN if is_pinned else _DESKTOPS_CHOICE
                fields = (APP_NAME, 0, str(ICON_FILE), title, text, actions, hints, lasts)
                (number,) = await self._call(
                    new_method_call(_SERVICE, "Notify", "susssasa{sv}i", fields)
                )
        except _FAILURES:
            await self.close()
            return False
        if on_click:
            self._on_click[number] = on_click
        if is_pinned:
            self._pinned = number
        return True

    async def unpin(self) -> None:
        number, self._pinned = self._pinned, None
        if number is not None:
            with contextlib.suppress(*_FAILURES):  # the person may have dismissed it
                async with asyncio.timeout(_TIMEOUT):
                    await self._call(new_method_call(_SERVICE, "CloseNotification", "u", (number,)))

    async def close(self) -> None:
        self._router = None
        self._on_click.clear()
        with contextlib.suppress(*_FAILURES):
            await self._cleanup.aclose()

    async def _call(self, message: Message) -> Any:
        router = self._router = self._router or await self._connect()
        return unwrap_msg(await router.send_and_get_reply(message))

    async def _connect(self) -> DBusRouter:
        connection = await self._cleanup.enter_async_context(await open_dbus_connection())
        router = await self._cleanup.enter_async_context(DBusRouter(connection))
        signals = self._cleanup.enter_context(router.filter(_SIGNALS, bufsize=0))
        self._cleanup.callback(asyncio.ensure_future(self._listen(signals)).cancel)
        await router.send_and_get_reply(message_bus.AddMatch(_SIGNALS))
        return router

    async def _listen(self, signals: asyncio.Queue[Message]) -> None:
        while True:
            match (await signals.get()).body:
                case (int(number), "default") if number in self._on_click:  # ActionInvoked
                    self._on_click.pop(number)()
                case (int(number), int()):  # NotificationClosed
                    self._on_click.pop(number, None)
