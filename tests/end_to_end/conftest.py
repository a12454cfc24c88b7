import contextlib

import pytest

from kite_desktop.link.instance import try_lock
from kite_desktop.practice.http.server import Options, PracticeServer
from tests.support.desktop import Desktop, require
from tests.support.user import User


@pytest.fixture
def desktop(home):
    with Desktop(home) as desktop:
        yield desktop


@pytest.fixture
def user(home, clock):
    require("dunstctl", "busctl")
    options = Options(user_id="AB1234", moving_prices=False)
    with contextlib.ExitStack() as stack:
        desktop = Desktop(home)
        # While this is held no relay launches a tray, which would talk to the real Zerodha.
        stack.callback(try_lock(desktop.state / "launch.lock").release)
        redirect_url = f"http://127.0.0.1:{desktop.callback_port}/callback"
        kite = PracticeServer(options, clock=clock, redirect_url=lambda: redirect_url)
        yield User(stack.enter_context(desktop), stack.enter_context(kite), clock)
