"""A throwaway Wayland desktop: headless sway with XWayland, notifications and a keyboard."""

import getpass
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from installers.tour_screen import wait_for
from tests.support.buses import private_bus
from tests.support.desktop import Desktop

_NOBODY = 65534
_CONFIG = """output * resolution 1280x800
xwayland force
exec xhost +si:localuser:{user} && printenv DISPLAY WAYLAND_DISPLAY SWAYSOCK > {folder}/variables
"""
_HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
_KEYMAP_DELAY_MS = "150"  # each wtype brings a keymap of its own, which clients must load first


class WaylandDesktop(Desktop):
    """With `is_native`, programs are not told of XWayland. It has no pointer, tray or keyring."""

    needs = ("sway", "Xwayland", "xhost", "mako", "wtype", "foot", "busctl")

    def __init__(self, user_home, *, is_native):
        super().__init__(user_home)
        self._is_native = is_native

    def __enter__(self):
        folder = Path(tempfile.mkdtemp(prefix="sway-"))
        self._exits.callback(shutil.rmtree, folder)
        (folder / "config").write_text(_CONFIG.format(folder=folder, user=getpass.getuser()))
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.user_home),
            "LC_ALL": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(folder),
            "DBUS_SESSION_BUS_ADDRESS": self._exits.enter_context(private_bus(folder / "bus")),
        }
        owner = {}
        if os.geteuid() == 0:  # sway won't run as root
            os.chown(folder, _NOBODY, _NOBODY)
            owner = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        options = {"env": self.environment | _HEADLESS | {"HOME": str(folder)}, "cwd": folder}
        sway = subprocess.Popen(["sway", "--config", folder / "config"], **options, **owner)
        self._exits.enter_context(sway)
        self._exits.callback(sway.terminate)

        variables = folder / "variables"
        x11, wayland, control = wait_for(
            lambda: variables.exists() and variables.read_text().split(), "sway to start"
        )
        self.environment |= {"WAYLAND_DISPLAY": wayland, "SWAYSOCK": control}
        self.environment |= {} if self._is_native else {"DISPLAY": x11}
        self.start("mako")
        self.start("wtype", "-s", "600000")  # a seat has a keyboard only while something holds one
        wait_for(lambda: self._run("makoctl", "list"), "mako to start")
        return self

    def window(self, title):
        """sway's description of the window whose title starts like this, once there is one."""
        return wait_for(lambda: self.windows(title), f"a window titled {title!r}")[0]

    def windows(self, title):
        nodes = [json.loads(self._run("swaymsg", "-t", "get_tree"))]
        for node in nodes:
            nodes += node["nodes"] + node["floating_nodes"]
        return [it for it in nodes if "shell" in it and (it["name"] or "").startswith(title)]

    def command(self, words):
        self._run("swaymsg", words)

    def type(self, *keys):
        """wtype's arguments: text, `-k KEY`, and `-M MODIFIER` to hold one."""
        self._run("wtype", "-s", _KEYMAP_DELAY_MS, *keys, "-s", _KEYMAP_DELAY_MS)

    def notifications(self):
        (showing,) = json.loads(self._run("makoctl", "list"))["data"]
        return [(it["summary"]["data"], it["body"]["data"]) for it in showing]

    def approve(self):
        return self._answer("-M", "ctrl", "-M", "shift", "-k", "Return")

    def escape(self):
        self._answer("-k", "Escape")

    def _answer(self, *keys):
        """Presses the keys until the dialog, which arms after a second, has gone."""
        dialog = self.window("Approve")
        self.command(f"[con_id={dialog['id']}] focus")

        def has_gone():
            self.type("-M", "ctrl", "-k", "r", "-m", "ctrl", *keys)
            return dialog["id"] not in [it["id"] for it in self.windows("Approve")]

        wait_for(has_gone, "the dialog to close")
        return dialog["name"]

    def _run(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True).stdout
