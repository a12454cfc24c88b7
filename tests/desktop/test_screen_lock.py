import pytest

from kite_desktop.desktop.screen_lock import is_locked
from tests.support.buses import asked, private_bus, screensaver, service, unsupported
from tests.support.waiting import TIMEOUT

jeepney = pytest.importorskip("jeepney")


@pytest.fixture(autouse=True)
def buses(home, monkeypatch):
    with private_bus(home / "session") as session, private_bus(home / "system") as system:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session)
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", system)
        yield


@pytest.mark.parametrize("active", [True, False])
@pytest.mark.parametrize("desktop", ["freedesktop", "gnome", "xfce"])
async def test_a_screensaver(desktop, active):
    async with screensaver(desktop, active):
        assert await is_locked(TIMEOUT) is active


@pytest.mark.parametrize("hint", [True, False])
async def test_logind(hint):
    def answer(call):
        if asked(call)[2:] != ("Get", "org.freedesktop.login1.Session", "LockedHint"):
            return unsupported(call)
        return jeepney.new_method_return(call, "v", (("b", hint),))

    async with service("SYSTEM", "org.freedesktop.login1", answer):
        assert await is_locked(TIMEOUT) is hint


async def test_gnome_owns_the_freedesktop_name_without_answering_for_it():
    stub = service("SESSION", "org.freedesktop.ScreenSaver", unsupported)
    async with stub, screensaver("gnome", active=True):
        assert await is_locked(TIMEOUT)


async def test_silence_counts_as_locked():
    async with service("SESSION", "org.gnome.ScreenSaver", lambda call: None):
        assert await is_locked(timeout=0.1)


async def test_a_desktop_with_no_lock_or_no_bus(home, monkeypatch):
    assert not await is_locked(TIMEOUT)
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={home}/absent")
    assert not await is_locked(TIMEOUT)
