"""The HTTP side of the callback server: two routes, on uvicorn."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable, Iterator, Mapping

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route

from kite_desktop.accounts.browser_pages import Page

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "origin",  # a callback's address holds a request token
}


async def serve(
    listener: socket.socket,
    on_callback: Callable[[Mapping[str, str]], Awaitable[Page]],
    take_once: Callable[[str], Page],
    until: Callable[[], Awaitable[None]],
) -> None:
    async def callback(request: Request) -> HTMLResponse:
        return _respond(await on_callback(request.query_params))

    async def once(request: Request) -> HTMLResponse:
        return _respond(take_once(request.path_params["token"]))

    app = Starlette(
        routes=[Route("/callback", callback), Route("/once/{token}", once)],
        middleware=[Middleware(TrustedHostMiddleware, ["127.0.0.1", "localhost"])],
    )
    server = _Server(app, until)
    try:
        await server.serve([listener])
    except asyncio.CancelledError:
        if server.started:
            await server.shutdown([listener])
        raise


class _Server(uvicorn.Server):
    """uvicorn as a guest on the app's loop, serving until a coroutine returns."""

    def __init__(self, app: Starlette, until: Callable[[], Awaitable[None]]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=1,
            )
        )
        self._until = until

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the app's, which has orders to record before it ends

    async def main_loop(self) -> None:
        await self._until()  # uvicorn's own wakes ten times a second


def _respond(page: Page) -> HTMLResponse:
    return HTMLResponse(page.render(), 400 if page.tone == "bad" else 200, _HEADERS)
