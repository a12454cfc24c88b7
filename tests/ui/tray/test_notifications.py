"""Notifications over a real D-Bus, to a service of the test's own."""

import contextlib

import pytest

from kite_desktop.base.frontend import Notice
from tests.support.buses import asked, private_bus, screensaver, service
from tests.support.logging_in import add_profile, browse, redirect_from
from tests.support.waiting import eventually

jeepney = pytest.importorskip("jeepney")

NAME = "org.freedesktop.Notifications"
FILL = Notice("Order filled", "Buy 1 M&M <b>at ₹3,000</b>")


@pytest.fixture
async def front(make_front, home, monkeypatch):
    with private_bus(home / "session") as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield await make_front(logged_in=False)


@contextlib.asynccontextmanager
async def notification_service(*abilities):
    """Yields the title and body of each notification so far."""
    shown = []

    def answer(call):
        if asked(call)[2] == "GetCapabilities":
            return jeepney.new_method_return(call, "as", (list(abilities),))
        shown.append(call.body[3:5])
        return jeepney.new_method_return(call, "u", (len(shown),))

    async with service("SESSION", NAME, answer):
        yield shown


@pytest.mark.parametrize(
    ("ability", "body"),
    [("body", FILL.body), ("body-markup", "Buy 1 M&amp;M &lt;b&gt;at ₹3,000&lt;/b&gt;")],
)
async def test_outside_text_stays_text(front, ability, body):
    async with notification_service(ability) as shown:
        front.shell.notify(FILL)
        assert await eventually(lambda: shown) == [(FILL.title, body)]
    assert not front.messages


async def test_a_locked_screen_gets_the_title_alone(front):
    async with notification_service() as shown, screensaver("gnome", True):
        front.shell.notify(FILL)
        assert await eventually(lambda: shown) == [(FILL.title, "")]


async def test_a_click_logs_in_to_that_notices_profile(front):
    from jeepney.io.asyncio import open_dbus_connection

    for name in ("personal", "huf"):
        await add_profile(front.rig, name)
    emitter = jeepney.DBusAddress("/org/freedesktop/Notifications", interface=NAME)
    async with notification_service("actions") as shown, await open_dbus_connection() as desktop:
        for notice in (Notice("Log in", "", "personal"), Notice("Log in", "", "huf"), FILL):
            front.shell.notify(notice)
        await eventually(lambda: len(shown) == 3)
        await desktop.send(jeepney.new_signal(emitter, "ActionInvoked", "us", (2, "default")))
        (url,) = await eventually(lambda: front.urls)

    await browse(await redirect_from(url))
    accounts = front.rig.core.profiles.accounts
    assert [name for name, it in accounts.items() if it.session.login] == ["huf"]


async def test_the_tray_stands_in_until_the_service_starts(front):
    front.shell.notify(FILL)
    assert await front.message(FILL.title) == FILL.body
    async with notification_service() as shown:
        front.shell.notify(FILL)
        await eventually(lambda: shown)
    assert len(front.messages) == 1
