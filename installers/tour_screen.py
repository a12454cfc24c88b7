"""Working an X11 desktop from outside, as a person would: by looking, clicking and typing."""

import os
import subprocess
import time
from dataclasses import dataclass

from PIL import ImageColor, ImageGrab

from kite_desktop.ui.theme import LIGHT

TIMEOUT = 60

# Wider than any letter's stroke, and taller than a border.
_BUTTON_WIDTH, _BUTTON_DEPTH = 48, 4


def wait_for(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.05)
    return found


class Screen:
    def __init__(self, display):
        self.display = display

    def windows(self, title):
        """Those on view whose title matches a regular expression."""
        found = self.xdotool("search", "--onlyvisible", "--name", title).split()
        return [Window(self, number) for number in found]

    def window(self, title):
        return wait_for(lambda: self.windows(title), f"a window titled {title!r}")[0]

    def focused(self):
        return Window(self, self.xdotool("getactivewindow").strip())

    def picture(self, box=None):
        return ImageGrab.grab(box, xdisplay=self.display)

    def click(self, x, y, button=1):
        self.xdotool("mousemove", x, y, "click", button)

    def press(self, *keys):
        self.xdotool("key", *keys)

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments)

    def run(self, *command):
        environment = {"PATH": os.environ["PATH"], "DISPLAY": self.display}
        words = list(map(str, command))
        return subprocess.run(words, env=environment, capture_output=True, text=True).stdout


@dataclass(frozen=True)
class Window:
    screen: Screen
    number: str

    @property
    def title(self):
        return self.screen.xdotool("getwindowname", self.number).strip()

    @property
    def box(self):
        # Not from xdotool, which counts the window manager's frame twice.
        lines = self.screen.run("xwininfo", "-id", self.number).splitlines()
        facts = dict(line.strip().split(":", 1) for line in lines if ":" in line)
        left, top = (int(facts[f"Absolute upper-left {axis}"]) for axis in "XY")
        return left, top, left + int(facts["Width"]), top + int(facts["Height"])

    def focus(self):
        """With a click on its top left corner, where no control is."""
        left, top, _, _ = self.box
        self.screen.click(left + 4, top + 4)
        wait_for(lambda: self.screen.focused() == self, f"{self.title!r} to take the keyboard")

    def main_button(self):
        """Where to click. A main button has its colour only while it is enabled."""
        return wait_for(self._find_main_button, f"the main button of {self.title!r}")

    def click_main_button(self):
        self.screen.click(*self.main_button())

    def wait_until_closed(self):
        wait_for(lambda: self not in self.screen.windows(""), "a window to close")

    def _find_main_button(self):
        left, top, _, _ = box = self.box
        picture = self.screen.picture(box).convert("RGB")
        pixels, stride = picture.tobytes(), picture.width * 3
        for colour in (LIGHT.accent, LIGHT.sell):
            run, start = bytes(ImageColor.getrgb(colour)) * _BUTTON_WIDTH, 0
            while (start := pixels.find(run, start + 1)) > 0:
                if all(pixels.startswith(run, start + n * stride) for n in range(_BUTTON_DEPTH)):
                    y, x = divmod(start // 3, picture.width)
                    return left + x + _BUTTON_WIDTH // 2, top + y + 3 * _BUTTON_DEPTH
        return None
