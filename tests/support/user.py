"""Someone with a Zerodha account, at a real desktop: they read the screen, click and type."""

import json
import os
import subprocess
import sys
from pathlib import Path

from installers.tour_screen import wait_for
from kite_desktop import practice
from kite_desktop.link.sockets.unix_socket import SOCKET_FILE
from tests.support.desktop import TRAY_ICON

CHECKOUT = Path(__file__).parents[2]


class User:
    """`kite` is the server that their tray takes for Zerodha.

    Set DESKTOP_SCREENSHOTS to a folder to keep a picture of everything that they wait to see.
    """

    def __init__(self, desktop, kite, clock):
        self.desktop, self.screen, self.kite, self.clock = desktop, desktop.screen, kite, clock
        self._report = desktop.user_home / "screen.json"
        self._pictures = 0
        self._dunst("set-paused", "true")  # so that none covers a control, or goes unread

    def start_tray(self, *arguments):
        launcher = [sys.executable, "-m", "tests.support.tray_on_loopback"]
        stand_ins = [self.kite.root, self.clock.now().isoformat(), self._report]
        environment = self.desktop.environment | {"PYTHONPATH": str(CHECKOUT)}
        self._report.unlink(missing_ok=True)
        self.tray = self.desktop.start(*launcher, *stand_ins, *arguments, env=environment)
        wait_for(self._report.exists, "the tray to start")
        wait_for((self.desktop.state / SOCKET_FILE).exists, "the tray to listen")

    def see(self, text):
        self._wait(lambda seen: text in seen["text"], text)
        self.photograph(text)

    def click(self, name):
        """The enabled control or menu row of that name, once it has stopped moving."""

        def is_still(seen):
            place = seen["places"].get(name)
            return place and place == self._look_after(seen)["places"].get(name)

        self.screen.click(*self._wait(is_still, name)["places"][name])

    def type_in(self, name, text):
        """Into the field that has the keyboard, which must be this one. Ends with Enter."""
        self.keyboard_is_on(name)
        self.screen.press("ctrl+a")
        self.screen.xdotool("type", "--delay", 2, text)
        self.screen.press("Return")

    def press(self, name):
        """Enter, on the button that has the keyboard, which must be this one."""
        self.keyboard_is_on(name)
        self.screen.press("Return")

    def keyboard_is_on(self, name):
        self._wait(lambda seen: seen["focus"] == name, f"the keyboard on {name}")

    def open_menu(self):
        self.screen.click(*TRAY_ICON, button=3)
        self._wait(lambda seen: "Open Kite Desktop" in seen["places"], "the tray menu")

    def close_window(self, title):
        window = self.screen.window(title)
        self.photograph(title)
        self.screen.xdotool("windowactivate", "--sync", window.number)
        self.screen.press("ctrl+w")
        window.wait_until_closed()

    def press_button_in_browser(self, title):
        self.screen.window(title)
        self.photograph(title)
        self.desktop.press_button_in_browser(title)

    def notification(self, title):
        """The body of the latest with this title, once there is one. It is then put away."""

        def find():
            self._dunst("close-all")
            (history,) = json.loads(self._dunst("history"))["data"]
            return [it["body"]["data"] for it in history if it["summary"]["data"] == title]

        return wait_for(find, f"a notification titled {title!r}")[0]

    def click_notification(self):
        wait_for(lambda: int(self._dunst("count", "waiting")), "a notification")
        self._dunst("set-paused", "false")
        wait_for(lambda: int(self._dunst("count", "displayed")), "it to be shown")
        self.photograph("notification")
        self._dunst("action", "0")
        self._dunst("set-paused", "true")

    def set_up_account(self):
        """The shortest way through the welcome window, to a login."""
        self.start_tray()
        self.press("Set up my account")
        self.click("Continue")
        self.type_in("API key", practice.API_KEY)
        self.type_in("API secret", practice.API_SECRET)
        self.press("I'm not sure")
        self.press("Log in to personal")
        self.finish_login_in_browser()
        self.close_window("^Welcome")

    def finish_login_in_browser(self):
        self.press_button_in_browser("^Log in to the practice")
        self.close_window("^You are logged in")
        assert self.desktop.status()["authenticated"]

    def photograph(self, subject):
        if folder := os.environ.get("DESKTOP_SCREENSHOTS"):
            self._pictures += 1
            self._look_after(self._look_after(self._look()))
            test = os.environ["PYTEST_CURRENT_TEST"].split("::test_")[-1][:20]
            name = "".join(filter(str.isalnum, subject))[:24]
            self.screen.picture().save(Path(folder, f"{test}-{self._pictures:02}-{name}.png"))

    def _look(self):
        return json.loads(self._report.read_text())

    def _look_after(self, earlier):
        return self._wait(lambda seen: seen["number"] > earlier["number"], "a fresh look")

    def _wait(self, condition, what):
        try:
            return wait_for(lambda: condition(seen := self._look()) and seen, what)
        except TimeoutError:
            raise AssertionError(f"Never saw {what!r} in {self._look()}") from None

    def _dunst(self, *arguments):
        command = self.desktop.start("dunstctl", *arguments, stdout=subprocess.PIPE, text=True)
        return command.communicate()[0]
