"""One tray to a state folder, and the desktop that it last ran on."""

import json
import os
import sys
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.base.files import write_atomically
from kite_desktop.home import create_private

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

    from kite_desktop.link.sockets.unix_socket import SOCKET_FILE

# An assistant may be able to edit the record, so none of these names a program or a library.
DESKTOP_VARIABLES = (
    "DBUS_SESSION_BUS_ADDRESS",
    "DESKTOP_SESSION",
    "DISPLAY",
    "KDE_FULL_SESSION",
    "KDE_SESSION_VERSION",
    "LANG",
    "QT_SCALE_FACTOR",
    "QT_SCREEN_SCALE_FACTORS",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CONFIG_HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_DATA_DIRS",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_ID",
    "XDG_SESSION_TYPE",
)

# Windows says PermissionError, but Wine gives no number.
_HELD = OSError if sys.platform == "win32" else BlockingIOError

_RECORD_FILE = "desktop.json"
_RECORD_FORMAT = 1


class Lock:
    """A file lock, held until it is released or the process ends, however that happens."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def release(self) -> None:
        os.close(self._descriptor)


def try_lock(file: Path) -> Lock | None:
    """Lock the file, or return None if it is held. Creates its folder, for the owner alone."""
    try:
        create_private(file.parent)
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise UserError(f"Kite Desktop can't keep its files in {file.parent}: {error}.") from None
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except _HELD:
        os.close(descriptor)
        return None
    return Lock(descriptor)


def claim(folder: str | os.PathLike[str]) -> Lock | None:
    """Become the folder's tray, free to listen; or None if another process is."""
    lock = try_lock(Path(folder, "tray.lock"))
    if sys.platform != "win32" and lock:
        Path(folder, SOCKET_FILE).unlink(missing_ok=True)  # left by a tray that was killed
    return lock


def record_desktop(folder: str | os.PathLike[str]) -> None:
    """Note how to reach this desktop, since MCP clients hide that from the relays they start.

    Does nothing without an X11 or Wayland display: other systems need no such variables.
    """
    variables = {name: os.environ[name] for name in DESKTOP_VARIABLES if os.environ.get(name)}
    has_display = "DISPLAY" in variables or "WAYLAND_DISPLAY" in variables
    if has_display and variables != recorded_desktop(folder):
        record = {"format": _RECORD_FORMAT, "variables": variables}
        write_atomically(Path(folder, _RECORD_FILE), json.dumps(record, indent=2).encode() + b"\n")


def recorded_desktop(folder: str | os.PathLike[str]) -> dict[str, str]:
    """The desktop variables that the last tray recorded.

    Empty if there is no usable record; the next tray with a display writes a new one.
    """
    try:
        record = json.loads(Path(folder, _RECORD_FILE).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    match record:
        case {"format": version, "variables": dict(variables)} if version == _RECORD_FORMAT:
            return {
                name: value
                for name, value in variables.items()
                if name in DESKTOP_VARIABLES and isinstance(value, str) and value.isprintable()
            }
    return {}
