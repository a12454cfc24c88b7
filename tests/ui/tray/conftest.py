"""The real shell around the rig's core. Its windows, browser and tray messages are recorded."""

import contextlib
import webbrowser

import pytest
from PySide6.QtWidgets import QSystemTrayIcon

from kite_desktop.ui.shell import Shell
from kite_desktop.ui.windows import Windows
from tests.support.waiting import eventually


class Front:
    def __init__(self):
        self.shell = Shell()
        self.shown, self.urls, self.messages = [], [], []

    @property
    def tray(self):
        return self.shell.tray

    def open_menu(self):
        self.tray.menu.aboutToShow.emit()

    def rows(self, menu=None):
        """By their text as it is drawn."""
        actions = (it for it in (menu or self.tray.menu).actions() if not it.isSeparator())
        return {
            "&".join(part.replace("&", "") for part in it.text().split("&&")): it for it in actions
        }

    async def row(self, start, menu=None):
        def find():
            return next(
                (it for text, it in self.rows(menu).items() if text.startswith(start)), None
            )

        return await eventually(find)

    async def choose(self, *path):
        row = None
        for start in path:
            row = await self.row(start, row and row.menu())
        assert row.isEnabled()
        row.trigger()

    async def message(self, title):
        """The body of the notification with this title."""
        await eventually(lambda: title in dict(self.messages))
        return dict(self.messages)[title]


@pytest.fixture
def no_buses(home, monkeypatch):
    for bus in ("SESSION", "SYSTEM"):
        monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={home}/none")


@pytest.fixture
async def make_front(make_rig, no_buses, monkeypatch):
    front = Front()

    def show(_windows, page=None, profile=None):
        front.shown.append((page, profile))

    def show_message(_icon, title, body, _kind):
        front.messages.append((title, body))

    monkeypatch.setattr(Windows, "show_in_steps", show)
    monkeypatch.setattr(QSystemTrayIcon, "showMessage", show_message)
    monkeypatch.setattr(webbrowser, "open", lambda url: front.urls.append(url) or True)

    async def make(**options):
        front.rig = await make_rig(frontend=front.shell, dialog=front.shell.approvals, **options)
        front.shell.attach(front.rig.core)
        return front

    async with contextlib.aclosing(front.shell):
        yield make
        await front.rig.stop()


@pytest.fixture
async def front(make_front):
    return await make_front()


@pytest.fixture
def rig(front):
    return front.rig
