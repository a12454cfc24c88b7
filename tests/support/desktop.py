"""A throwaway X11 desktop with a tray and a real keyring, and a user whose home is empty."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from mcp.client import Client
from mcp.client.stdio import StdioServerParameters, stdio_client

from installers.tour_screen import Screen, wait_for
from tests.support.assistant import Assistant
from tests.support.rig import free_port

WITH_DESKTOP = Path(__file__).with_name("with-desktop")
TRAY_ICON = (1264, 16)

_PRINT_ENVIRONMENT = "import json, os; print(json.dumps(dict(os.environ)), flush=True); input()"
_OFFLINE_BROWSER = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync "
    "--disable-component-update --no-default-browser-check --password-store=basic --test-type "
    "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --window-size=900,700"
)


def require(*programs):
    if absent := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(absent)}")


class Desktop:
    """`programs` is the folder that holds the `kite` and `kite-desktop` under test."""

    needs = ("Xvfb", "openbox", "trayer", "dunst", "gnome-keyring-daemon", "xdotool", "chromium")

    def __init__(self, user_home, programs=Path(sys.executable).parent):
        require(*self.needs)
        self.user_home, self.programs = user_home, programs
        self.state = user_home / ".kite-desktop"
        self.state.mkdir()
        self.callback_port = free_port()
        (self.state / "settings.json").write_text(json.dumps({"callback_port": self.callback_port}))
        self._started = []
        self._exits = contextlib.ExitStack()

    def __enter__(self):
        self._session = subprocess.Popen(
            ["bash", WITH_DESKTOP, sys.executable, "-c", _PRINT_ENVIRONMENT],
            env={"PATH": os.environ["PATH"], "HOME": str(self.user_home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._exits.callback(self._session.communicate, b"\n")
        self.environment = json.loads(self._session.stdout.readline())
        self.environment["BROWSER"] = self._make_browser()
        self.screen = Screen(self.environment["DISPLAY"])
        self.screen.press("shift")  # the window manager can miss a new display's first shortcut
        return self

    def __exit__(self, *failure):
        started = [psutil.Process(it.pid) for it in self._started if it.poll() is None]
        for process in started + self.trays():
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in [*process.children(recursive=True), process]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        each.kill()
        for process in self._started:
            process.wait()
        self._exits.close()

    def start(self, *command, env=None, **options):
        """Runs a program on this desktop until the test ends."""
        environment = self.environment if env is None else env
        process = subprocess.Popen(command, env=environment, cwd=self.user_home, **options)
        self._started.append(process)
        return process

    def start_tray(self, *arguments, env=None):
        tray = self.start(self.programs / "kite-desktop", *arguments, env=env)
        wait_for(lambda: self.status()["running"], "the tray to start")
        return tray

    def trays(self):
        """Those of this user, including any that a relay of ours launched."""
        return [
            process
            for process in psutil.process_iter(["cmdline", "environ"])
            if (process.info["environ"] or {}).get("HOME") == str(self.user_home)
            and any(word.endswith("/kite-desktop") for word in process.info["cmdline"])
        ]

    def remove_panel(self):
        """Makes it a desktop with no tray, as plain GNOME is."""
        parts = psutil.Process(self._session.pid).children(recursive=True)
        (panel,) = (it for it in parts if it.name() == "trayer")
        panel.kill()
        search = ("search", "--class", "trayer")
        wait_for(lambda: not self.screen.xdotool(*search), "the panel to go")

    def kite(self, *arguments):
        command = [self.programs / "kite", *arguments]
        options = {"env": self.environment, "cwd": self.user_home, "timeout": 60}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def status(self):
        return json.loads(self.kite("status", "--json").stdout)

    @contextlib.asynccontextmanager
    async def assistant(self, *arguments, env=None, **options):
        """The official client, which hides the display and the keyring's bus from `kite mcp`."""
        server = StdioServerParameters(
            command=str(self.programs / "kite"),
            args=["mcp", *arguments],
            env={"HOME": str(self.user_home)} | (env or {}),
            cwd=self.user_home,
        )
        async with Client(stdio_client(server), **options) as client:
            yield Assistant(client)

    def approve(self):
        """Clicks Approve once it is armed, and returns the dialog's title."""
        dialog = self.screen.window("^Approve")
        title = dialog.title
        dialog.click_main_button()
        dialog.wait_until_closed()
        return title

    def escape(self):
        """Gives the dialog the keyboard, and presses Esc."""
        self.screen.window("^Approve").focus()
        self.screen.press("Escape")

    def press_button_in_browser(self, title):
        """Clicks the button of the page with this title, and waits for the page to go."""
        self.screen.xdotool("mousemove", 0, 0)  # under the pointer, the button has another colour
        self.screen.window(title).click_main_button()
        wait_for(lambda: not self.screen.windows(title), f"the browser to leave {title!r}")

    def _make_browser(self):
        profile = shlex.quote(f"--user-data-dir={self.user_home / 'browser'}")
        as_root = "--no-sandbox" if os.geteuid() == 0 else ""
        script = self.user_home / "browser.sh"
        browser = f'chromium {_OFFLINE_BROWSER} {as_root} {profile} --app="$1"'
        script.write_text(f"#!/bin/sh\n{browser} >/dev/null 2>&1 &\n")
        script.chmod(0o755)
        return str(script)
