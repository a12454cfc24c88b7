"""Runs the built installer for this user, uses the app, upgrades it and removes it."""

# ruff: noqa: ASYNC220, ASYNC240 - nothing else is waiting for the loop

import asyncio
import json
import os
import re
import subprocess
import sys
import winreg
from pathlib import Path

import keyring.backends.Windows
import pytest

from installers.windows.package import FILES, INSTALLER
from kite_desktop import __version__
from kite_desktop.desktop.autostart import system_autostart
from tests.installers.installed import (
    approving_assistant,
    local_kite,
    make_older,
    run,
    trade_through_a_relay_that_starts_the_tray,
)
from tests.support.assistant import RESTING_BUY
from tests.support.waiting import eventually, wait_until

pytestmark = pytest.mark.timeout(900)

APP = Path(os.environ["LOCALAPPDATA"], "Programs", "kite-desktop")
KITE, TRAY = APP / "kite.exe", APP / "kite-desktop.exe"
START_MENU = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
CURRENT_VERSION = r"Software\Microsoft\Windows\CurrentVersion"
LISTING = rf"{CURRENT_VERSION}\Uninstall\kite-desktop"
NOT_FOUND, DELETED_WHILE_OPEN = 2, 1018  # Windows error codes
# Under Wine only; on Windows the tray uses real windows.
PLATFORM = {name: os.environ[name] for name in ["QT_QPA_PLATFORM"] if name in os.environ}


def registry(path, name):
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            return winreg.QueryValueEx(key, name)[0]
    except OSError as error:
        if error.winerror not in (NOT_FOUND, DELETED_WHILE_OPEN):
            raise
        return None


def install():
    # Not through `run`: a tray that it restarts could inherit the pipes.
    subprocess.run([INSTALLER, "/S"], check=True)


def uninstall():
    """It returns at once, leaving a copy of itself to do the work."""
    subprocess.run(registry(LISTING, "UninstallString") + " /S", check=True)
    wait_until(lambda: not registry(LISTING, "DisplayName"), timeout=120)


def status():
    done = subprocess.run([KITE, "status", "--json"], stdin=subprocess.DEVNULL, capture_output=True)
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def installed(home, monkeypatch):
    assert not KITE.exists(), "These checks would remove the Kite Desktop that is installed."
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    if not registry("Environment", "Path"):  # Windows gives every user one, but Wine doesn't
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            winreg.SetValueEx(key, "Path", 0, winreg.REG_EXPAND_SZ, r"%USERPROFILE%\bin")
    users_path = registry("Environment", "Path")
    install()
    yield
    if KITE.exists():
        uninstall()
    assert registry("Environment", "Path").strip(";") == users_path.strip(";")


def test_removal_leaves_no_files():
    uninstall()
    assert not APP.exists()


async def test_a_relay_starts_the_tray_and_trades_over_the_pipe(home):
    await trade_through_a_relay_that_starts_the_tray(KITE, home, **PLATFORM)


def test_a_login_is_kept_in_credential_manager(home):
    def start():
        # As a menu starts it, with no standard streams.
        tray = subprocess.Popen([TRAY, "--practice"], creationflags=subprocess.DETACHED_PROCESS)
        wait_until(lambda: status()["authenticated"], timeout=90)
        return tray

    tray = start()
    first = status()
    assert first["secrets"] == "keyring"
    run(KITE, "quit")
    assert tray.wait() == 0

    service = f"Kite Desktop practice/login ({home})"
    credentials = keyring.backends.Windows.WinVaultKeyring()
    assert credentials.get_password(service, "kite-desktop")
    tray = start()
    assert status()["session_id"] == first["session_id"]
    run(KITE, "logout")
    assert not credentials.get_password(service, "kite-desktop")
    run(KITE, "quit")
    assert tray.wait() == 0
    log = home / "kite-desktop.log"
    assert not log.exists() or "Traceback" not in log.read_text()


def test_a_tray_that_cannot_start_tells_the_relay_why(home):
    (home / "settings.json").write_text("{")
    with local_kite(home) as (_, variables):
        relay = subprocess.run(
            [KITE, "mcp"], env=os.environ | variables, input="", capture_output=True, text=True
        )
    assert relay.returncode == 1
    assert "settings.json can't be read" in relay.stderr


async def test_an_upgrade_and_removal_under_a_running_tray_and_relay(home, monkeypatch):
    old_files = (APP / FILES).rename(APP / re.sub(r"\d", "0", FILES))
    for program in (KITE, TRAY):
        program.write_bytes(program.read_bytes().replace(FILES.encode(), old_files.name.encode()))
    make_older(KITE, TRAY)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(TRAY))
        autostart = system_autostart()
    autostart.enable()

    with local_kite(home) as (_, variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        old_tray = subprocess.Popen([TRAY, "--background"])
        await eventually(lambda: status()["running"], timeout=90)
        async with approving_assistant(KITE, variables | PLATFORM) as assistant:
            order_id = (await assistant.call("orders", mode="place", **RESTING_BUY))["order_id"]

            await asyncio.to_thread(install)

            assert old_tray.wait() == 0
            await eventually(lambda: status()["running"], timeout=90)
            run(KITE, "quit")  # so that the old relay has to start the new tray
            orders = await assistant.call("orders", mode="list")
            assert [order["order_id"] for order in orders["data"]] == [order_id]
            assert not (old_files / "PySide6").exists()
            assert autostart.enabled()
            assert registry(LISTING, "DisplayVersion") == __version__
            assert registry("Environment", "Path").split(";").count(str(APP)) == 1
            assert (START_MENU / "Kite Desktop.lnk").exists()

            async with approving_assistant(KITE, variables | PLATFORM):
                await asyncio.to_thread(install)  # the same version again, with its files in use
                await eventually(lambda: status()["running"], timeout=90)
            await asyncio.to_thread(uninstall)

            assert "did not reach" in await assistant.error("orders", mode="list")

    assert not list(APP.glob("*.exe"))
    assert not (START_MENU / "Kite Desktop.lnk").exists()
    assert not autostart.enabled()
    assert order_id.encode() in (home / "journal.sqlite3").read_bytes()
