"""What a launch shows, and how the shell reaches the browser and a late panel."""

import asyncio
import threading
import webbrowser

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSystemTrayIcon

from tests.support.assistant import RESTING_BUY
from tests.support.logging_in import add_profile
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("is_welcomed", "in_background", "is_shown"),
    [(True, False, True), (True, True, False), (False, True, True)],
)
async def test_a_background_start_shows_only_the_first_welcome(
    make_front, is_welcomed, in_background, is_shown
):
    front = await make_front(logged_in=False)
    front.rig.core.settings.welcomed = is_welcomed
    await front.shell.show_on_launch(None, in_background)
    assert bool(front.shown) == is_shown


@pytest.mark.parametrize("is_second_launch", [False, True])
async def test_a_practice_launch_opens_that_profile_logged_in(make_front, is_second_launch):
    front = await make_front(logged_in=False)
    if is_second_launch:
        front.rig.core.show_requested.emit("practice")
    else:
        await front.shell.show_on_launch("practice", in_background=False)
    await front.row("Logged in until")
    assert front.shown == [("accounts", "practice")]
    assert not front.urls


async def test_a_browser_command_that_never_returns_holds_nobody_up(front, rig, monkeypatch):
    closed, threads = threading.Event(), []
    monkeypatch.setattr(
        webbrowser, "open", lambda _: threads.append(threading.current_thread()) or closed.wait()
    )
    opening = asyncio.ensure_future(front.shell.open_url("http://127.0.0.1/"))
    await eventually(lambda: threads)
    rig.clock.advance(5)
    assert await opening
    assert threads[0].daemon
    closed.set()


async def test_with_no_browser_the_login_link_is_copied(make_front, monkeypatch):
    front = await make_front(logged_in=False)
    monkeypatch.setattr(webbrowser, "open", lambda _: False)
    await add_profile(front.rig)
    await front.choose("Log in")
    await front.message("No browser could be opened")
    assert "/connect/login" in QGuiApplication.clipboard().text()


async def test_a_panel_that_starts_late_gets_the_icon(front, monkeypatch):
    early = front.tray.icon
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    await eventually(lambda: front.tray.icon is not early)
    assert front.tray.icon.isVisible()
    assert not front.tray.icon.icon().isNull()
    assert front.tray.icon.contextMenu() is front.tray.menu


async def test_under_wayland_a_dialog_is_announced(make_front, monkeypatch):
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: "wayland")
    front = await make_front()
    call = (await front.rig.connect()).begin("orders", mode="place", **RESTING_BUY)
    assert await front.message("An approval is waiting") == "Buy 10 INFY"
    front.shell.approvals.decline_all()
    await call
