"""What must hold on every page and step. WINDOW_SCREENSHOTS names a folder for pictures."""

import itertools
import os

import pytest
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QRadioButton, QScrollArea

from kite_desktop.desktop import clients
from tests.support.insights import idle
from tests.support.waiting import eventually
from tests.support.windows import controls, declined_entry, fill, find, name_of, press, see

SMALLEST_SCREEN = QSize(648, 330)  # what a panel leaves of 1366 by 768, at 200%
LAST_TO_LOAD = {
    "today": "Log in",
    "accounts": "Try an order",
    "clients": "Disconnect Cursor, personal",
    "limits": "Save amounts",
    "activity": "Proposals",
    "history": "Choose files",
    "settings": "Proxy",
    "doctor": "Copy as text",
}

_pictures = itertools.count()


async def check(window):
    for size in (window.minimumSize(), SMALLEST_SCREEN):
        window.setFixedSize(size)
        await eventually(lambda: all(map(fits, window.findChildren(QScrollArea))))
        if folder := os.environ.get("WINDOW_SCREENSHOTS"):
            window.grab().save(f"{folder}/{next(_pictures):02}-{size.width()}.png")
    assert all(map(name_of, controls(window)))
    assert {it.textFormat() for it in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    reached = set()
    for _ in controls(window):
        window.focusNextChild()
        reached.add(window.focusWidget())
    missed = [it for it in controls(window) if it not in reached]
    assert not [name_of(it) for it in missed if not isinstance(it, QRadioButton)]  # arrow keys


def fits(area):
    return not area.isVisible() or area.widget().width() <= area.viewport().width()


def shown_pages(window):
    return [name for name, page in window.pages.items() if page.isVisible()]


@pytest.mark.parametrize("page", LAST_TO_LOAD)
async def test_each_page_is_named_reachable_and_fits(fresh, personal, open_windows, page):
    await fresh.core.profiles.add("w" * 32, "some_key", "some_secret")
    await fresh.core.trading.journal.save(declined_entry(fresh.clock, 1))
    clients.connect(clients.find_client("cursor"), "personal", read_only=False)
    window = open_windows(fresh, page).main
    await find(window, LAST_TO_LOAD[page])
    assert list(window.pages) == [page]
    if page == "accounts":
        await press(window, "Edit personal keys")
        await press(window, "Remove personal")
    if page == "activity":
        await eventually(lambda: window.pages[page].model.lines)
        window.pages[page].table.selectRow(0)
        await find(window, "Details")
    await check(window)


async def test_each_step_is_named_reachable_and_fits(fresh, open_windows):
    window = open_windows(fresh).welcome
    await check(window)
    await press(window, "Set up my account")
    for step, onward in enumerate((*["Continue"] * 3, "Log in later", "Continue"), 1):
        await see(window, f"Step {step} of 6")
        await check(window)
        if step == 2:
            await fill(window, "API key", "some_key")
            await fill(window, "API secret", "some_secret")
        await press(window, onward)
    await find(window, "Connect Zed")
    await check(window)


async def test_a_closed_window_does_no_work(rig, open_windows):
    window = open_windows(rig).main
    for key, page in enumerate(LAST_TO_LOAD, 1):
        QTest.keyClick(window.focusWidget(), str(key), Qt.KeyboardModifier.ControlModifier)
        await eventually(lambda page=page: page in shown_pages(window))
    assert list(window.pages) == list(LAST_TO_LOAD)
    await find(window, "Run again")
    await eventually(lambda: not any(it.isActive() for it in window.findChildren(QTimer)))

    window.close()
    await rig.account.policy_store.pause()
    rig.core.trading.journal.changed.emit(declined_entry(rig.clock, 1))
    assert not any(it.isActive() for it in window.findChildren(QTimer))
    window.show()
    await see(window, "Trading is paused")
    await find(window, "Run again")


async def test_of_pages_still_being_built_the_last_one_asked_for_is_shown(rig, open_windows):
    windows = open_windows(rig)
    for key in "341":
        QTest.keyClick(windows.main.focusWidget(), key, Qt.KeyboardModifier.ControlModifier)
    await idle()
    assert shown_pages(windows.main) == ["today"]

    windows.close()
    windows.show_in_steps("history")
    windows.show_in_steps("limits")
    await find(await eventually(lambda: windows.main), "Save amounts")
    assert list(windows.main.pages) == ["limits"]


async def test_quitting_ends_an_opening(rig, open_windows):
    windows = open_windows(rig)
    windows.show_in_steps("limits")
    windows.close()
    await idle()
    assert windows.main is None


async def test_quit(rig, open_windows):
    asked = []
    rig.core.quit_requested.connect(lambda: asked.append(True))
    await press(open_windows(rig).main, "Quit")
    assert asked
