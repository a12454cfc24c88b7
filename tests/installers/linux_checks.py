"""Installs the built .deb on this computer, uses it, upgrades it and removes it."""

# ruff: noqa: ASYNC240 - nothing else is waiting for the loop

import asyncio
import json
import os
import shutil
from pathlib import Path

import psutil
import pytest
from PIL import ImageColor

from installers.linux.package import APP, DEB, TARBALL
from kite_desktop.ui.theme import LIGHT
from tests.end_to_end.test_main_job import do_the_main_job
from tests.installers.installed import (
    ask_for_returns_and_a_plan,
    import_a_tradebook,
    local_kite,
    make_older,
    read_and_search,
    run,
    trade_through_a_relay_that_starts_the_tray,
)
from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.desktop import Desktop
from tests.support.trader import market
from tests.support.waiting import eventually

pytestmark = pytest.mark.timeout(600)

INSTALLED = Path("/", APP)
AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]
NO_PYTHON = {"PATH": "/nonexistent"}


def install():
    run(*AS_ROOT, "dpkg", "--install", DEB)


def remove():
    run(*AS_ROOT, "dpkg", "--remove", "kite-desktop")


@pytest.fixture
def desktop(home):
    assert not INSTALLED.exists(), "These checks would remove the Kite Desktop that is installed."
    try:
        install()
        with Desktop(home, Path("/usr/bin")) as desktop:
            yield desktop
    finally:
        remove()


async def place_in_the_dialog(desktop, assistant):
    placing = assistant.begin("orders", mode="place", **RESTING_BUY)
    dialog = await asyncio.to_thread(desktop.screen.window, "^Approve")
    dialog.focus()
    dialog.main_button()
    desktop.screen.press("ctrl+shift+Return")
    return value_of(await placing)["order_id"]


def has_a_block_of(colour, window):
    """More of it than text would have."""
    pixels = window.screen.picture(window.box).convert("RGB")
    counts = {rgb: count for count, rgb in pixels.getcolors(pixels.width * pixels.height)}
    return counts.get(ImageColor.getrgb(colour), 0) > 1000


def assert_no_fault_was_logged(state):
    log = state / "kite-desktop.log"
    assert not log.exists() or "Traceback" not in log.read_text()


async def test_the_main_job(desktop):
    await do_the_main_job(desktop)


async def test_a_relay_starts_the_tray_and_trades_with_no_python(desktop):
    tray = desktop.start_tray("--practice", env=desktop.environment | NO_PYTHON)
    desktop.screen.window("Kite Desktop")
    assert desktop.kite("quit").returncode == 0
    assert tray.wait() == 0

    async with desktop.assistant(env=NO_PYTHON) as assistant:
        await read_and_search(assistant)
        assert await place_in_the_dialog(desktop, assistant)

    (tray,) = desktop.trays()
    pythons = [Path(it.path) for it in tray.memory_maps() if "python" in it.path]
    assert pythons
    assert all(file.is_relative_to(INSTALLED) for file in pythons)
    assert_no_fault_was_logged(desktop.state)


async def test_history_a_plan_and_the_today_and_history_pages(desktop):
    state = desktop.user_home / "local"
    with local_kite(state) as (server, variables):
        future = server.call(lambda account: account.contracts("NIFTY", "FUT"))[0]
        server.call(lambda account: account.place_order(**market(future, 65)))
        desktop.environment |= variables
        environment = desktop.environment | NO_PYTHON
        desktop.start_tray(env=environment)
        await import_a_tradebook(INSTALLED / "kite", desktop.user_home, environment)
        async with desktop.assistant(env=variables | NO_PYTHON) as assistant:
            await ask_for_returns_and_a_plan(assistant)

        window = desktop.screen.window("^Kite Desktop")
        window.focus()
        desktop.screen.press("ctrl+1")
        await eventually(lambda: has_a_block_of(LIGHT.sell, window), timeout=60)  # Exit all
        desktop.screen.press("ctrl+6")
        await eventually(lambda: has_a_block_of(LIGHT.good, window), timeout=60)  # a month's bar
    assert_no_fault_was_logged(state)


async def test_an_upgrade_under_a_running_tray_and_relay_then_removal(desktop):
    programs = [INSTALLED / "kite", INSTALLED / "kite-desktop"]
    run(*AS_ROOT, "chown", str(os.getuid()), *programs)
    make_older(*programs)
    old_tray = desktop.start_tray("--background")
    assert desktop.kite("connect", "cursor").returncode == 0
    config = json.loads((desktop.user_home / ".cursor" / "mcp.json").read_text())

    async with desktop.assistant() as assistant:
        order_id = await place_in_the_dialog(desktop, assistant)
        unanswered = assistant.begin("orders", mode="place", **RESTING_BUY | {"quantity": 7})
        await asyncio.to_thread(desktop.screen.window, "^Approve")

        await asyncio.to_thread(install)

        assert old_tray.wait() == 0
        assert "Trade approval failed" in error_of(await unanswered)
        orders = await assistant.call("orders", mode="list")
        assert [order["order_id"] for order in orders["data"]] == [order_id]
        (entry,) = config["mcpServers"].values()
        assert Path(entry["command"]).samefile(programs[0])

    (new_tray,) = desktop.trays()
    remove()
    await eventually(lambda: not new_tray.is_running() or new_tray.status() == psutil.STATUS_ZOMBIE)
    assert not INSTALLED.exists()
    assert not os.path.lexists("/usr/bin/kite")
    assert order_id.encode() in (desktop.state / "journal.sqlite3").read_bytes()


def test_the_package_has_its_menu_entry_icons_and_notices():
    files = run("dpkg-deb", "--contents", DEB)
    for name in ("applications/kite-desktop.desktop", "48x48/apps/kite-desktop.png", "copyright"):
        assert name in files
    assert "libxkbcommon-x11-0" in run("dpkg-deb", "--field", DEB, "Depends")


async def test_the_tarball_runs_from_any_folder(tmp_path, home):
    folder = tmp_path / "my programs"
    folder.mkdir()
    run("tar", "-xf", TARBALL, "-C", folder)
    app = folder / "kite-desktop"

    await trade_through_a_relay_that_starts_the_tray(
        app / "kite", home, QT_QPA_PLATFORM="offscreen", **NO_PYTHON
    )

    notices = (app / "_internal/LICENSES.txt").read_text()
    for words in ("GNU LESSER GENERAL PUBLIC", "\npyxirr ", "\npython-calamine ", "\nquick-xml "):
        assert words in notices
    shutil.rmtree(folder)
