"""One HTTP exchange with Kite: its headers, envelope and errors. Nothing is retried here."""

import asyncio
import functools
import ssl
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import httpcore  # noqa: F401 - httpx would load it during the first request
import httpx

from kite_desktop import __version__
from kite_desktop.base.clock import Clock
from kite_desktop.base.redaction import mask_known
from kite_desktop.base.slices import decode_in_slices
from kite_desktop.broker.errors import KiteError, NotConnected, Uncertain, is_refusal, refusal
from kite_desktop.broker.rate_limiter import Turn
from kite_desktop.broker.route import Route

Query = Sequence[tuple[str, str]]

# A busy Kite can take 8 s, and a write that is given up on has an unknown outcome.
_TIMEOUT = 10.0
# Shorter, so that a connection never made is told apart from an answer that never came.
_CONNECT_TIMEOUT = 5.0
# Long enough to read a dialog, so that its order needs no new TLS handshake. Well short of the
# minute after which servers often hang up, since a write that meets that has an unknown outcome.
_IDLE_CONNECTION_LIFE = 30.0
# That life is timed by a clock that stops while the machine sleeps, as the wall clock doesn't.
_SHORTEST_SLEEP = 2.0

_NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.PoolTimeout)

_HEADERS = {
    "Accept": "*/*",
    "Accept-Encoding": "gzip",
    "User-Agent": f"kite-desktop/{__version__}",
    "X-Kite-Version": "3",
}

_parse_url = functools.lru_cache(maxsize=64)(httpx.URL)


@dataclass(eq=False)
class _Pool:
    """Connections by one route, all made since the machine last slept."""

    connections: httpx.AsyncHTTPTransport
    route: Route
    time_asleep: float
    requests_in_flight: int = 0


class Transport:
    """Uses httpx beneath its client, which would keep cookies and log a logout's token."""

    def __init__(self, root: str, clock: Clock) -> None:
        self.root = root.rstrip("/")
        self.route = Route()
        self.last_dated_reply: tuple[str, datetime] | None = None  # its Date header, and our time
        self._clock = clock
        self._pools: list[_Pool] = []  # the last is current

    def prepare(
        self,
        method: str,
        path: str,
        *,
        authorization: str | None = None,
        query: Query = (),
        form: Mapping[str, str | list[str]] | None = None,
        json: object = None,
    ) -> httpx.Request:
        return httpx.Request(
            method,
            _parse_url(self.root + path),
            params=tuple(query) or None,
            data=form,
            json=json,
            headers=_HEADERS | ({"Authorization": authorization} if authorization else {}),
            extensions={"timeout": {"connect": _CONNECT_TIMEOUT}},
        )

    async def send(
        self, request: httpx.Request, turn: Turn | None = None, *, reveals_secrets: bool = False
    ) -> Any:
        """The reply's `data`. Raises a KiteError."""
        if turn:
            request.extensions["trace"] = functools.partial(_use_on_sending, turn)
        # httpx's errors can quote the URL, which holds the token on logout, so none is chained.
        try:
            async with (
                self._connections() as pool,
                self._clock.timeout(_TIMEOUT),
                aclosing(await pool.handle_async_request(request)) as response,
            ):
                await response.aread()
        except _NEVER_CONNECTED as error:
            raise NotConnected(str(error) or "timed out") from None
        except TimeoutError:
            raise Uncertain("NetworkException", "Kite did not answer in time") from None
        except (httpx.HTTPError, OSError) as error:
            reason = f"The connection to Kite broke ({type(error).__name__})"
            raise Uncertain("NetworkException", reason) from None
        if dated := response.headers.get("Date"):
            self.last_dated_reply = (dated, self._clock.now())
        body = response.content.decode(errors="replace")
        body = body if reveals_secrets else mask_known(body)
        return await _unwrap(request.url.path, response.status_code, body)

    async def close(self) -> None:
        for pool in self._pools:
            await pool.connections.aclose()

    @asynccontextmanager
    async def _connections(self) -> AsyncIterator[httpx.AsyncHTTPTransport]:
        """New ones after a change of route, or a sleep, in which the old die without a sign."""
        while not self._has_current_pool():
            route = self.route
            connections = await asyncio.to_thread(_connect, self.root, route)
            if not self._has_current_pool():  # another request may have been first
                self._pools.append(_Pool(connections, route, self._time_asleep()))
            await self._close_old_pools()
        pool = self._pools[-1]
        pool.requests_in_flight += 1
        try:
            yield pool.connections
        finally:
            pool.requests_in_flight -= 1

    def _has_current_pool(self) -> bool:
        return any(
            it.route == self.route and abs(self._time_asleep() - it.time_asleep) < _SHORTEST_SLEEP
            for it in self._pools[-1:]
        )

    async def _close_old_pools(self) -> None:
        """One that is busy may be carrying an order, and is left for the next time."""
        idle = [it for it in self._pools[:-1] if not it.requests_in_flight]
        self._pools = [it for it in self._pools if it not in idle]
        for pool in idle:
            await pool.connections.aclose()

    def _time_asleep(self) -> float:
        """Counted from no particular moment: only a change in it means anything."""
        return self._clock.now().timestamp() - self._clock.monotonic()


async def _use_on_sending(turn: Turn, event: str, _details: object) -> None:
    if event == "http11.send_request_headers.complete":
        turn.use()


def _connect(root: str, route: Route) -> httpx.AsyncHTTPTransport:
    """Blocks while the certificates load."""
    limits = httpx.Limits(
        max_connections=None, max_keepalive_connections=8, keepalive_expiry=_IDLE_CONNECTION_LIFE
    )
    if root.startswith("https:"):
        return httpx.AsyncHTTPTransport(
            verify=_certificates(),
            limits=limits,
            proxy=route.proxy,
            local_address="0.0.0.0" if route.ip_version == 4 else "::",
        )
    # CallbackServer, with no route to choose and no certificate to trust.
    return httpx.AsyncHTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), limits=limits)


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context(trust_env=False)


async def _unwrap(path: str, status: int, body: str) -> Any:
    try:
        envelope = await decode_in_slices(body)
    except (ValueError, RecursionError):
        envelope = None
    if isinstance(envelope, dict):
        if envelope.get("status") == "error" or envelope.get("error_type"):
            raise _error(path, status, envelope)
        if 200 <= status < 300 and ("data" in envelope or envelope.get("status") == "success"):
            return envelope.get("data")
    raise Uncertain("DataException", f"Kite sent an unreadable reply (HTTP {status})")


def _error(path: str, status: int, envelope: Mapping[str, Any]) -> KiteError:
    error_type = str(envelope.get("error_type") or "GeneralException")
    reason = str(envelope.get("message") or f"HTTP {status}")
    if is_refusal(status, error_type, reason):
        return refusal(path, status, error_type, reason)
    return Uncertain(error_type, reason)
