"""Kite Connect for one profile: its session and everything that only reads.

Requests that change orders are in `dispatch`, which only the executor may import.
"""

import functools
import hashlib
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from httpx import Request

from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import LoginRequired
from kite_desktop.base.redaction import keep_secret
from kite_desktop.base.signals import Signal
from kite_desktop.broker.errors import (
    KiteError,
    NotConnected,
    RateLimited,
    TokenRefused,
    Uncertain,
)
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.rate_limiter import KITE_LIMITS, Lane, Limits, RateLimiter, Turn
from kite_desktop.broker.transport import Query, Transport

_READ_DEADLINE = 13.0  # with the wait for a turn, a read that gets no answer fails within 15 s
_RETRY_DELAYS = (0.25, 1.0)
_ALERTS_PER_PAGE = 100


class Kite:
    """Rows come back as Kite sent them. Every call may raise KiteError or LoginRequired."""

    def __init__(self, root: str, clock: Clock, limits: Limits = KITE_LIMITS) -> None:
        self.transport = Transport(root, clock)
        self.rate_limiter = RateLimiter(clock, limits)
        self.token_refused: Signal[[]] = Signal()
        self.trades_read: Signal[[list[Row]]] = Signal()
        self._clock = clock
        self._authorization: str | None = None

    def use_token(self, api_key: str, access_token: str) -> None:
        keep_secret(access_token)
        self._authorization = f"token {api_key}:{access_token}"

    def forget_token(self) -> None:
        self._authorization = None

    async def create_session(self, api_key: str, api_secret: str, request_token: str) -> Row:
        """Trade a login's request token, which works once, for the day's access token."""
        checksum = hashlib.sha256(f"{api_key}{request_token}{api_secret}".encode()).hexdigest()
        keep_secret(request_token, checksum)
        form = {"api_key": api_key, "request_token": request_token, "checksum": checksum}
        await self.rate_limiter.turn(Lane.OTHER)
        request = self.transport.prepare("POST", "/session/token", form=form)
        session = as_row(await self.transport.send(request, reveals_secrets=True))
        keep_secret(*map(session.get, ("access_token", "public_token", "enctoken")))
        if not (session.get("access_token") and session.get("user_id")):
            raise _unexpected_shape()
        return session

    async def end_session(self, api_key: str, access_token: str) -> None:
        await self.rate_limiter.turn(Lane.OTHER)
        request = self.transport.prepare(
            "DELETE",
            "/session/token",
            authorization=f"token {api_key}:{access_token}",
            query=[("api_key", api_key), ("access_token", access_token)],
        )
        await self.transport.send(request)

    async def profile(self) -> Row:
        return await self._row("/user/profile")

    async def margins(self) -> Row:
        return await self._row("/user/margins")

    async def holdings(self) -> list[Row]:
        return await self._rows("/portfolio/holdings")

    async def compact_holdings(self) -> list[Row]:
        return await self._rows("/portfolio/holdings/compact")

    async def holdings_summary(self) -> Row:
        return await self._row("/portfolio/holdings/summary")

    async def positions(self) -> dict[str, list[Row]]:
        """The `day` and `net` views. They overlap, so never add them up."""
        views = await self._row("/portfolio/positions")
        return {view: as_rows(views.get(view)) for view in ("day", "net")}

    async def orders(self) -> list[Row]:
        return await self._rows("/orders")

    async def order_history(self, order_id: str) -> list[Row]:
        """Oldest first."""
        return await self._rows(f"/orders/{order_id}")

    async def order_trades(self, order_id: str) -> list[Row]:
        return await self._rows(f"/orders/{order_id}/trades")

    async def trades(self) -> list[Row]:
        trades = await self._rows("/trades")
        self.trades_read.emit(trades)
        return trades

    async def gtts(self) -> list[Row]:
        return await self._rows("/gtt/triggers")

    async def gtt(self, trigger_id: int) -> Row:
        return await self._row(f"/gtt/triggers/{trigger_id}")

    async def alerts(self) -> list[Row]:
        return await self.alerts_or_null() or []

    async def alerts_or_null(self) -> list[Row] | None:
        """Every alert. Kite doesn't promise a page size, so read until a page adds nothing."""
        found: dict[str, Row] = {}
        for page in itertools.count(1):
            # The first goes unnumbered, as in Zerodha's own clients, so that it can't be skipped.
            query = [("page_size", str(_ALERTS_PER_PAGE))] + [("page", str(page))] * (page > 1)
            if (data := await self.read("/alerts", query)) is None and page == 1:
                return None
            rows = {str(row.get("uuid")): row for row in as_rows(data)}
            if rows.keys() <= found.keys():
                break
            found |= rows
        return list(found.values())

    async def alert_history(self, uuid: str) -> list[Row]:
        return await self._rows(f"/alerts/{uuid}/history")

    async def fund_holdings(self) -> list[Row]:
        return await self._rows("/mf/holdings")

    async def fund_orders(self) -> list[Row]:
        return await self._rows("/mf/orders")

    async def fund_sips(self) -> list[Row]:
        return await self._rows("/mf/sips")

    async def order_margins(self, orders: Sequence[Mapping[str, object]]) -> list[Row]:
        """Each order's margin and charges. This only calculates."""
        return as_rows(await self.read("/margins/orders", json=orders))

    async def basket_margins(self, orders: Sequence[Mapping[str, object]]) -> Row:
        """The orders' margin before and after hedging. This only calculates."""
        query = [("consider_positions", "true")]
        return as_row(await self.read("/margins/basket", query, json=orders))

    async def begin_holdings_authorisation(self) -> str:
        """The id of a request that the person completes at the depository."""
        await self.rate_limiter.turn(Lane.OTHER)
        reply = await self.exchange("POST", "/portfolio/holdings/authorise")
        return str(as_row(reply)["request_id"])

    async def read(
        self,
        path: str,
        query: Query = (),
        *,
        json: object = None,
        lane: Lane = Lane.OTHER,
        turn: Turn | None = None,
    ) -> Any:
        """Ask for something that changes nothing, retrying passing faults for a short while."""
        method = "GET" if json is None else "POST"
        send = functools.partial(self.exchange, method, path, query=query, json=json)
        turn = turn or await self.rate_limiter.turn(lane)
        try:
            async with self._clock.timeout(_READ_DEADLINE):
                for delay in _RETRY_DELAYS:
                    try:
                        return await send(turn=turn)
                    except (Uncertain, NotConnected, RateLimited):
                        await self._clock.sleep(delay)
                        turn = await self.rate_limiter.turn(lane)
                return await send(turn=turn)
        except TimeoutError:
            reason = "Kite did not answer in time"
            raise Uncertain("NetworkException", reason, "Try again shortly.") from None

    async def exchange(self, method: str, path: str, turn: Turn | None = None, **parts: Any) -> Any:
        return await self.send(self.prepare(method, path, **parts), turn)

    def prepare(self, method: str, path: str, **parts: Any) -> Request:
        """A request that can be sent for as long as the current login lasts."""
        return self.transport.prepare(method, path, authorization=self._authorization, **parts)

    async def send(self, request: Request, turn: Turn | None) -> Any:
        """The caller has already waited its turn."""
        authorization = request.headers.get("Authorization")
        if not authorization or authorization != self._authorization:
            raise LoginRequired("the Kite session has ended")
        try:
            return await self.transport.send(request, turn)
        except TokenRefused:
            # A late refusal of yesterday's token must not end today's login.
            if authorization == self._authorization:
                self.token_refused.emit()
            raise LoginRequired("Kite has ended the session") from None

    async def _row(self, path: str) -> Row:
        return as_row(await self.read(path))

    async def _rows(self, path: str) -> list[Row]:
        return as_rows(await self.read(path))


def as_row(data: object) -> Row:
    """Raises Uncertain if Kite sent anything but an object."""
    if not isinstance(data, dict):
        raise _unexpected_shape()
    return data


def as_rows(data: object) -> list[Row]:
    if data is None:
        return []
    if not (isinstance(data, list) and all(isinstance(row, dict) for row in data)):
        raise _unexpected_shape()
    return data


def _unexpected_shape() -> KiteError:
    return Uncertain("DataException", "Kite's reply has an unexpected shape", "Try again shortly.")
