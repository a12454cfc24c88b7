"""The proxy and the IP version. Every address here is a loopback listener of the test's own."""

import asyncio
import base64

import pytest
from pydantic import ValidationError

from kite_desktop import practice
from kite_desktop.base.redaction import mask_known
from kite_desktop.broker.errors import NotConnected
from kite_desktop.broker.route import Route
from kite_desktop.broker.transport import Transport
from kite_desktop.practice.http.server import PracticeServer


class Listener:
    """Records how each connection opens, and turns it away."""

    def __init__(self):
        self.openings = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._turn_away, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()

    async def _turn_away(self, reader, writer):
        self.openings.append(await reader.read(4096))
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()


async def attempt(clock, kite, route):
    transport = Transport(f"https://{kite.address}", clock)
    transport.route = route
    request = transport.prepare("POST", "/orders/regular", authorization="token key:value")
    with pytest.raises(NotConnected) as raised:
        await transport.send(request)
    await transport.close()
    return str(raised.value)


async def test_a_proxy_gets_a_tunnel_request_and_is_never_bypassed(clock):
    async with Listener() as kite, Listener() as proxy:
        error = await attempt(clock, kite, Route(proxy=f"me:hunter%402222@{proxy.address}"))
    (opening,) = proxy.openings
    assert opening.startswith(f"CONNECT {kite.address} ".encode())
    assert base64.b64encode(b"me:hunter@2222") in opening
    assert b"key:value" not in opening
    assert not kite.openings
    assert "proxy" in error
    assert "hunter" not in error + mask_known("hunter@2222")


async def test_proxy_variables_are_ignored(clock, monkeypatch):
    async with Listener() as kite, Listener() as proxy:
        for name in ("HTTPS_PROXY", "https_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.address}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        await attempt(clock, kite, Route())
    assert (len(kite.openings), proxy.openings) == (1, [])


async def test_ipv6_never_falls_back_to_ipv4(clock):
    async with Listener() as kite:
        await attempt(clock, kite, Route(ip_version=6))
    assert not kite.openings


@pytest.mark.parametrize(
    "typed", ["me:hunter2222", "socks5://host:1080", "host", "host:99999", "[x"]
)
def test_a_malformed_proxy_gets_the_form_to_use_and_is_never_quoted(typed):
    with pytest.raises(ValidationError, match="write the proxy as http://host:port") as raised:
        Route(proxy=typed)
    assert "hunter" not in str(raised.value)


def test_a_proxy_is_read_as_people_type_it():
    assert Route(proxy=" host:3128 ").proxy == "http://host:3128"
    assert Route(proxy="  ").proxy is None


async def test_a_connection_outlasts_the_reading_of_a_dialog_but_not_a_minute(clock, monkeypatch):
    monkeypatch.setattr("httpcore._async.http11.time", clock)
    ports = []

    def noting_ports(app):
        async def serve(scope, receive, send):
            ports.append(scope["client"][1])
            await app(scope, receive, send)

        return serve

    with PracticeServer(wrap=noting_ports) as server:
        transport = Transport(server.root, clock)
        authorization = f"token {practice.API_KEY}:{server.issue_token()}"
        request = transport.prepare("GET", "/user/profile", authorization=authorization)
        for pause in (0, 15, 60):
            clock.advance(pause)
            await transport.send(request)
        await transport.close()
    assert ports[0] == ports[1] != ports[2]
