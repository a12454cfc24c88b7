import pytest

from kite_desktop import practice
from kite_desktop.broker.client import Kite
from kite_desktop.practice.http.server import Options, PracticeServer
from tests.support.faults import Wire


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture
def server(clock, wire):
    with PracticeServer(Options(rate_limits=False), clock=clock, wrap=wire) as server:
        yield server
        wire.heal()


@pytest.fixture
async def kite(server, clock):
    """A client that is logged in and not paced."""
    kite = Kite(server.root, clock, {})
    kite.use_token(practice.API_KEY, server.issue_token())
    yield kite
    await kite.transport.close()


@pytest.fixture
def hurried(clock, monkeypatch):
    """Sleeping moves the clock on instead of waiting."""

    async def skip(seconds):
        clock.advance(max(seconds, 0))

    monkeypatch.setattr(clock, "sleep", skip)
