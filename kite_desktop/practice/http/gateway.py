"""The gateway that every API request passes: login, plan, address, rate limit and envelope."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from pydantic_core import to_json
from starlette.datastructures import ImmutableMultiDict, QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from kite_desktop.practice.kite import Kite
from kite_desktop.practice.limits import Traffic
from kite_desktop.practice.protocol import Refusal

_LONGEST_QUERY = 16 * 1024
_LARGEST_BODY = 1024 * 1024
# From the range that is reserved for documentation.
_HOME_ADDRESS = "203.0.113.7"


@dataclass(frozen=True)
class Call:
    """One request, with the broker that answers it."""

    kite: Kite
    path: dict[str, Any]
    query: QueryParams
    body: bytes

    @property
    def form(self) -> ImmutableMultiDict[str, str]:
        return ImmutableMultiDict(parse_qsl(self.body.decode(errors="replace")))


@dataclass(frozen=True)
class Endpoint:
    """One route of the API, with its rate limit and its answer."""

    method: str
    path: str
    answer: Callable[[Call], object]
    """Returns the reply's `data`, or a whole response."""
    traffic: Traffic = Traffic.OTHER
    public: bool = False

    def route(self) -> Route:
        return Route(self.path, self._serve, methods=[self.method])

    async def _serve(self, request: Request) -> Response:
        if len(request.scope["query_string"]) > _LONGEST_QUERY:
            return HTMLResponse("<html><h1>414 Request-URI Too Large</h1></html>", 414)
        call = await receive(request)
        kite = call.kite
        if not self.public:
            self._admit(kite, request.headers.get("authorization", ""))
        plain_read = self.method == "GET" and not call.query and not call.path
        if not (plain_read and (reply := kite.replies.get(self.path))):
            data = self.answer(call)
            if isinstance(data, Response):
                return data
            reply = to_json({"status": "success", "data": data})
            if plain_read:
                kite.replies[self.path] = reply
            elif self.method != "GET" and not self.path.startswith(("/margins", "/charges")):
                kite.commit()
        return Response(reply, media_type="application/json")

    def _admit(self, kite: Kite, authorization: str) -> None:
        kite.sessions.check_header(authorization)
        if kite.options.free_plan and self.traffic in (Traffic.QUOTES, Traffic.CANDLES):
            raise Refusal("Insufficient permission for that call.", "PermissionException", 403)
        if not kite.options.static_ip and self.traffic is Traffic.ORDERS:
            raise Refusal(
                f"IP ({_HOME_ADDRESS}) is not allowed to place orders for this app. "
                "Update allowed IPs on the Kite developer console.",
                "PermissionException",
                403,
            )
        if kite.options.rate_limits:
            kite.limiter.admit(self.traffic, kite.clock.monotonic())


async def receive(request: Request) -> Call:
    """Read the request, and bring the account up to the moment it arrived."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise Refusal("The request is too large.", status=413)
    kite: Kite = request.app.state.kite
    kite.catch_up()
    return Call(kite, request.path_params, request.query_params, body)


def refuse(refusal: Refusal) -> Response:
    reply = to_json({"status": "error", **refusal.row()})
    return Response(reply, refusal.status, media_type="application/json")
