"""The practice account's HTTP server."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from typing import Self, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from kite_desktop.base.clock import Clock
from kite_desktop.practice.http.api import ENDPOINTS
from kite_desktop.practice.http.gateway import refuse
from kite_desktop.practice.http.website import Website
from kite_desktop.practice.kite import Kite
from kite_desktop.practice.options import Options
from kite_desktop.practice.protocol import Refusal

__all__ = ["DEFAULT_REDIRECT", "Options", "PracticeServer"]

log = logging.getLogger(__name__)
T = TypeVar("T")

DEFAULT_REDIRECT = "http://127.0.0.1:21101/callback"

_HOST = "127.0.0.1"
_KEEP_ALIVE = 75


class PracticeServer:
    """A loopback server of Kite's API and web pages, on a thread of its own.

    `wrap` puts an ASGI application in front. A stopped server can be started again: it keeps
    its port and its account.
    """

    def __init__(
        self,
        options: Options = Options(),  # noqa: B008
        *,
        clock: Clock = Clock(),  # noqa: B008
        port: int = 0,
        redirect_url: Callable[[], str] = lambda: DEFAULT_REDIRECT,
        wrap: Callable[[ASGIApp], ASGIApp] | None = None,
    ) -> None:
        self._options = options
        self._clock = clock
        self._port = port
        self._redirect_url = redirect_url
        self._wrap = wrap
        self._kite: Kite | None = None
        self._thread: threading.Thread | None = None
        self._state = ServerState()

    @property
    def root(self) -> str:
        return f"http://{_HOST}:{self._port}"

    def start(self) -> None:
        """Blocks until requests are accepted. Raises OSError or, for its file, UserError."""
        # Named outright, because the application's event loop policy may be Qt's.
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="practice", daemon=True)
        self._thread.start()
        try:
            self._run(self._listen())
        except BaseException:
            self._end_thread()
            raise

    def stop(self) -> None:
        """Blocks until the port is free. Requests in flight are cut off."""
        if self._thread:
            self._run(self._hang_up())
            self._end_thread()

    def call(self, action: Callable[[Kite], T]) -> T:
        """Run `action` on the server's thread, between requests, and return its result."""

        async def act() -> T:
            assert self._kite
            self._kite.catch_up()
            try:
                return action(self._kite)
            finally:
                self._kite.commit()

        return self._run(act())

    def issue_token(self) -> str:
        """An access token, without the browser."""
        return self.call(lambda kite: kite.sessions.access_token())

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _run(self, work: Coroutine[None, None, T]) -> T:
        if not self._thread:
            work.close()
            raise RuntimeError("The practice server is not running")
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _end_thread(self) -> None:
        assert self._thread
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._thread = None
        self._loop.close()

    async def _listen(self) -> None:
        self._kite = self._kite or Kite(self._options, self._clock)
        app = _application(self._kite, self._redirect_url)
        config = Config(
            self._wrap(app) if self._wrap else app,
            interface="asgi3",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE,
        )
        config.load()
        # Not uvicorn's Server, which wakes ten times a second and sleeps as it shuts down.
        self._listener = await self._loop.create_server(
            lambda: H11Protocol(config, self._state, {}), _HOST, self._port
        )
        self._port = self._listener.sockets[0].getsockname()[1]

    async def _hang_up(self) -> None:
        self._listener.close()
        while self._state.connections or len(asyncio.all_tasks()) > 1:
            for connection in self._state.connections:
                connection.transport.abort()
            for task in self._state.tasks:
                task.cancel()
            await asyncio.sleep(0)
        await self._loop.shutdown_asyncgens()


def _application(kite: Kite, redirect_url: Callable[[], str]) -> Starlette:
    app = Starlette(
        routes=[*(endpoint.route() for endpoint in ENDPOINTS), *Website(redirect_url).routes()],
        # A web page could otherwise reach the account by pointing its own name at loopback.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"])],
        exception_handlers=dict.fromkeys(
            (Refusal, HTTPException, ClientDisconnect, Exception), _explain
        ),
    )
    app.state.kite = kite
    return app


async def _explain(request: Request, error: Exception) -> Response:
    match error:
        case Refusal():
            return refuse(error)
        case HTTPException():
            message = "Route not found" if error.status_code == 404 else error.detail
            return refuse(Refusal(message, "GeneralException", error.status_code))
        case ClientDisconnect():
            return refuse(Refusal("The request was cut short."))
    log.error("The practice account failed on %s", request.url.path, exc_info=error)
    return refuse(Refusal(f"The practice account failed: {error}", "GeneralException", 500))
