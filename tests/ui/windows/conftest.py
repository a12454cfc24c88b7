import sys
import threading

import pytest

from kite_desktop.ui.windows import Windows
from tests.desktop.conftest import user_home
from tests.support.logging_in import add_profile

__all__ = ["user_home"]


@pytest.fixture(autouse=True)
def _scratch_instance(user_home, home, monkeypatch):
    """Also fails a test in which a Qt slot raised, which PySide would only print."""
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    crashes = []
    monkeypatch.setattr(sys, "excepthook", lambda _type, error, _trace: crashes.append(error))
    yield
    assert not crashes


@pytest.fixture
async def open_windows(make_rig):
    opened = []

    def open_on(rig, *where):
        opened.append(Windows(rig.core))
        opened[-1].show(*where)
        return opened[-1]

    yield open_on
    for windows in opened:
        windows.close()


@pytest.fixture
async def fresh(make_rig):
    """The app as it is just after installing."""
    return await make_rig(logged_in=False)


@pytest.fixture
async def personal(fresh):
    return await add_profile(fresh)


@pytest.fixture
async def restart_at_keyring_prompt(fresh, monkeypatch):
    """Restarts with the keyring waiting on its unlock prompt, and gives a way to answer that."""
    answered, read = threading.Event(), fresh.keyring.get_password

    async def restart():
        await fresh.stop()
        monkeypatch.setattr("kite_desktop.accounts.account._KEYRING_TIMEOUT", 3600)
        monkeypatch.setattr(
            fresh.keyring, "get_password", lambda *at: answered.wait() and read(*at)
        )
        await fresh.start()
        return answered.set

    yield restart
    answered.set()
