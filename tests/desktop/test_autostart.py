import plistlib
import shutil
import subprocess
import sys

import pytest

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import tray_command
from kite_desktop.desktop.autostart import (
    DesktopEntry,
    Launch,
    LaunchAgent,
    system_autostart,
    windows_command_line,
)
from kite_desktop.desktop.machine import Machine
from tests.support.waiting import wait_until

AWKWARD = "a b 100%f $HOME `x` \"q\" 'r' \\ & ₹"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses the XDG autostart folder")


def test_turning_it_on_and_off(home, monkeypatch):
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    autostart = system_autostart()
    assert not autostart.enabled()
    for change, enabled in [(autostart.enable, True)] * 2 + [(autostart.disable, False)] * 2:
        change()
        assert system_autostart().enabled() is enabled


@linux_only
def test_each_instance_starts_the_tray_in_the_background(user_home, home, monkeypatch):
    system_autostart().enable()
    entry = (user_home / ".config/autostart/kite-desktop.desktop").read_text()
    assert f'"{tray_command()[-1]}" "--background"\n' in entry
    assert f"TryExec={tray_command()[0]}\n" in entry
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    assert not system_autostart().enabled()


@linux_only
@pytest.mark.skipif(not shutil.which("gio"), reason="needs GLib's launcher")
def test_glib_runs_the_entry_with_awkward_paths_intact(tmp_path, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    program, report = tmp_path / AWKWARD, tmp_path / "report"
    program.write_text(f'#!/bin/sh\nprintf "%s|%s" "$KITE_DESKTOP_HOME" "$1" > {report}\n')
    program.chmod(0o700)
    launch = Launch([str(program), "--background"], {"KITE_DESKTOP_HOME": AWKWARD})
    entry = DesktopEntry(launch, Machine())
    entry.enable()
    subprocess.run(["gio", "launch", entry.path], check=True)
    assert wait_until(lambda: report.exists() and report.read_text()) == f"{AWKWARD}|--background"


@pytest.mark.parametrize("line", ["Hidden=true", "X-GNOME-Autostart-enabled=false"])
def test_an_entry_turned_off_in_the_desktops_settings(line):
    entry = DesktopEntry(Launch(["tray"], {}), Machine())
    entry.enable()
    entry.path.write_text(f"{entry.path.read_text()}{line}\n")
    assert not entry.enabled()
    entry.enable()
    assert entry.enabled()


def test_a_folder_that_cannot_be_made(user_home):
    (user_home / "Library").touch()
    with pytest.raises(UserError, match="Library"):
        LaunchAgent(Launch(["tray"], {}), Machine()).enable()


def test_the_macos_agent(user_home):
    launch = Launch([AWKWARD, "--background"], {"KITE_DESKTOP_HOME": AWKWARD})
    LaunchAgent(launch, Machine("darwin")).enable()
    [file] = (user_home / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert (agent["Label"], agent["RunAtLoad"]) == (file.stem, True)
    assert (agent["ProgramArguments"], agent["EnvironmentVariables"]) == (
        launch.command,
        launch.env,
    )


def test_the_windows_command_line():
    command = [r"C:\A & B\tray.exe", "--background"]
    assert windows_command_line(Launch(command, {})) == r'"C:\A & B\tray.exe" --background'
    assert windows_command_line(Launch(command, {"KITE_DESKTOP_HOME": r"D:\%OS%"})) == (
        r'cmd.exe /d /v:off /s /c "set ^"KITE_DESKTOP_HOME=D:\^%OS^%^"'
        r'&& start ^"^" ^"C:\A ^& B\tray.exe^" --background"'
    )
    with pytest.raises(UserError, match="260 characters"):
        windows_command_line(Launch(["x" * 261], {}))
