"""Starts the tray on the practice account or, where there is no screen, shows what it would do."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from installers.tour_screen import Screen, wait_for
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import kite_command, tray_command
from kite_desktop.desktop.clients import snippet
from kite_desktop.desktop.display import has_display
from kite_desktop.link.mcp_client import McpClient

CHECKOUT = Path(__file__).parent.parent
SCREENSHOTS = CHECKOUT / "build" / "tour"
_ON_VIRTUAL_DISPLAY = "--on-virtual-display"


def main():
    if _ON_VIRTUAL_DISPLAY in sys.argv:
        return click_through()
    if has_display():
        start_tray(start_new_session=True)
        print(
            'Kite Desktop is running on the practice account. In its window, choose "Try an order".'
        )
    else:
        print("There is no screen here, so the tour will run on a virtual display.", flush=True)
        with tempfile.TemporaryDirectory(prefix="kite-tour-") as home:
            desktop = CHECKOUT / "tests" / "support" / "with-desktop"
            command = ["bash", desktop, sys.executable, "-um", __spec__.name, _ON_VIRTUAL_DISPLAY]
            if status := subprocess.run(
                command, env=os.environ | {"KITE_DESKTOP_HOME": home}
            ).returncode:
                return status
    print("\nTo connect an assistant, paste this into its MCP config:\n")
    print(snippet(PRACTICE, read_only=False))
    return 0


def start_tray(**options):
    """Returns once the practice account is logged in."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with tempfile.TemporaryFile("w+") as complaints:
        tray = subprocess.Popen(
            [*tray_command(), "--practice"], stderr=complaints, **quiet, **options
        )

        def is_ready():
            if tray.poll():
                complaints.seek(0)
                raise UserError(f"Kite Desktop could not start: {complaints.read().strip()}")
            status = [*kite_command(), "--profile", PRACTICE, "status"]
            return subprocess.run(status, stderr=subprocess.DEVNULL, **quiet).returncode == 0

        wait_for(is_ready, "Kite Desktop to start")
    return tray


def click_through():
    screen, numbers = Screen(os.environ["DISPLAY"]), itertools.count(1)
    shutil.rmtree(SCREENSHOTS, ignore_errors=True)
    SCREENSHOTS.mkdir(parents=True)

    def step(name, text):
        number = next(numbers)
        screen.picture().save(file := SCREENSHOTS / f"{number}-{name}.png")
        print(f"{number}. {text}\n   {file}")

    tray = start_tray()
    try:
        window = screen.window("^Kite Desktop")
        window.main_button()
        step("window", 'The tray is running on the practice account. Clicking "Try an order".')
        window.click_main_button()

        dialog = screen.window("^Approve")
        dialog.main_button()
        step("dialog", f'The order came through `kite mcp`. Clicking Approve on "{dialog.title}".')
        dialog.click_main_button()
        dialog.wait_until_closed()

        with McpClient([*kite_command(), "--profile", PRACTICE, "mcp"], "Tour") as client:
            (order,) = wait_for(
                lambda: client.call_tool("orders", {"mode": "list"})["data"], "the order"
            )
        window.main_button()
        terms = "{transaction_type} {quantity} {tradingsymbol}, {status}".format_map(order)
        step("result", f"A second MCP client finds it in the order book: {terms}.")
    finally:
        tray.terminate()
    return tray.wait()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (UserError, TimeoutError) as error:
        sys.exit(str(error))
