"""The app's small web server: Kite's redirect lands here, and hand-over pages start here."""

import asyncio
import importlib
import secrets
import socket
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime, timedelta
from functools import partial

from kite_desktop.accounts.browser_pages import Page
from kite_desktop.accounts.settings import Settings
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import UserError
from kite_desktop.base.tasks import Tasks

_STAYS_OPEN = timedelta(minutes=30)
_SINGLE_USE_LIFETIME = timedelta(minutes=2)

_LINK_USED = Page(
    "neutral",
    "This link works only once",
    ("That keeps an order from being placed twice. See Kite's order book for what went in.",),
)


class PortTaken(UserError):
    """Another program is listening on the callback port."""


class CallbackServer:
    """The loopback web server for Kite's redirects and our hand-over pages.

    It listens only for a while after it is needed, so the port is free the rest of the day.
    """

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        on_callback: Callable[[Mapping[str, str]], Awaitable[Page]],
    ) -> None:
        self.has_handed_over = False  # whether a browser may be on its way back from an order page
        self._settings = settings
        self._clock = clock
        self._on_callback = on_callback
        self._single_use: dict[str, tuple[Page, datetime]] = {}
        self._open_until: dict[int, datetime] = {}  # by port, which the person can change
        self._tasks = Tasks()

    @property
    def port(self) -> int:
        return self._settings.callback_port

    @property
    def redirect_url(self) -> str:
        return f"{self._origin}/callback"

    @property
    def is_listening(self) -> bool:
        return self.port in self._open_until

    def listen(self) -> None:
        """Start listening, or keep listening for longer. Raises PortTaken."""
        port = self.port
        if not self.is_listening:
            self._tasks.start(self._serve(port, bind(port)))
        self._open_until[port] = self._clock.now() + _STAYS_OPEN

    def publish_once(self, page: Page) -> str:
        """An unguessable address that shows `page` a single time. Raises PortTaken."""
        self.listen()
        self.has_handed_over = True
        token = secrets.token_urlsafe(24)
        self._single_use[token] = (page, self._clock.now() + _SINGLE_USE_LIFETIME)
        return f"{self._origin}/once/{token}"

    async def close(self) -> None:
        await self._tasks.cancel()

    @property
    def _origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    async def _serve(self, port: int, listener: socket.socket) -> None:
        with listener:
            # Its libraries are slow to import. A browser that comes first waits at the port.
            await asyncio.to_thread(importlib.import_module, "kite_desktop.accounts.web_server")
            from kite_desktop.accounts.web_server import serve

            until = partial(self._wait_until_unneeded, port)
            await serve(listener, self._on_callback, self._take_once, until)

    async def _wait_until_unneeded(self, port: int) -> None:
        try:
            while self._clock.now() < self._open_until[port]:
                await self._clock.sleep_until(self._open_until[port])
        finally:
            del self._open_until[port]

    def _take_once(self, token: str) -> Page:
        now = self._clock.now()
        page, expires_at = self._single_use.pop(token, (_LINK_USED, now))
        return page if now < expires_at else _LINK_USED


def bind(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        raise PortTaken(
            f"Another program is using port {port}, where Kite sends the login. Close it, or "
            "choose another port in Kite Desktop and put the new redirect URL in your Kite app."
        ) from None
