"""Whether windows can be shown. Qt aborts the process if it is asked to without a display."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import FROZEN

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-6 libx11-xcb1 libxkbcommon0 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 "
    "libxcb-render0 libxcb-render-util0 libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-util1 "
    "libxcb-xfixes0 libxcb-xkb1 libwayland-cursor0 fonts-dejavu-core"
)


def has_display() -> bool:
    """Whether a display answers. It also chooses Qt's platform.

    Raises UserError if a library that Qt needs is missing.
    """
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return True
    # X11 first: under Wayland, a window can't stay on top or decline the keyboard.
    if _x11_answers():
        _check_libraries()
        os.environ.setdefault("QT_QPA_PLATFORM", "xcb")
        return True
    if (name := os.environ.get("WAYLAND_DISPLAY")) and Path(
        os.environ.get("XDG_RUNTIME_DIR", "/"), name
    ).is_socket():
        os.environ["QT_QPA_PLATFORM"] = "wayland"
        return True
    return False


def _x11_answers() -> bool:
    """Whether the X server accepts a connection: DISPLAY may be left from before a reboot."""
    if not os.environ.get("DISPLAY"):
        return False
    xcb = _load("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    try:
        return not xcb.xcb_connection_has_error(connection)
    finally:
        xcb.xcb_disconnect(connection)


def _check_libraries() -> None:
    qt = importlib.util.find_spec("PySide6")
    if qt and qt.origin and not FROZEN:  # a frozen build brings its own
        _load(str(Path(qt.origin).parent / "Qt/plugins/platforms/libqxcb.so"))


def _load(library: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(library)
    except OSError as error:
        raise UserError(
            f"A system library is missing ({error}). On Debian or Ubuntu, run:\n"
            f"sudo apt-get install {DEBIAN_PACKAGES}"
        ) from None
