"""Checks of this computer."""

import contextlib
import errno
import filecmp
import os
import shutil
import tempfile
from pathlib import Path
from socket import create_server

from kite_desktop import __version__
from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import kite_command
from kite_desktop.doctor.check import Check, LogIn, OpenPage
from kite_desktop.link.dial import Link

ON_PATH = "Command"
KEYRING_UNUSED = Check("Keyring", "ok", "Not used while KITE_API_ROOT is set.")

_PROBE_BYTES = 256 * 1024


def tray(has_display: bool) -> Check:
    if has_display:
        return Check("Tray", "ok", f"Kite Desktop {__version__} is running.")
    return Check(
        "Tray",
        "warning",
        f"Kite Desktop {__version__} is running without a screen: it can read, but not trade.",
        "Start `kite-desktop` from your desktop. It takes over from this one.",
    )


def socket(folder: Path) -> Check:
    """Whether an assistant can connect to the tray. It blocks."""
    try:
        Link(folder).close()
    except UserError:
        return Check(
            "Socket",
            "failed",
            f"Assistants can't reach Kite Desktop through {folder}.",
            "Quit Kite Desktop and start it again.",
        )
    return Check("Socket", "ok", f"Assistants can reach it through {folder}.")


def keyring(is_present: bool, fault: str | None = None) -> Check:
    if fault:
        return Check(
            "Keyring", "failed", fault, "Unlock the keyring, then choose Log in.", (LogIn(),)
        )
    if is_present:
        return Check("Keyring", "ok", "Secrets are kept in the OS keyring.")
    return Check(
        "Keyring",
        "warning",
        "There is no OS keyring, so keys, logins and limits are lost when Kite Desktop quits.",
        "Install and start GNOME Keyring, KWallet or KeePassXC, then restart Kite Desktop.",
    )


def callback_port(port: int, is_ours: bool) -> Check:
    try:
        if not is_ours:
            create_server(("127.0.0.1", port)).close()
    except OSError:
        return Check(
            "Callback port",
            "failed",
            f"Another program is using port {port}, where Kite sends the login.",
            "Close that program, or choose another port in Settings and put the new redirect URL "
            "in your app at developers.kite.trade.",
            (OpenPage("settings"),),
        )
    return Check("Callback port", "ok", f"Port {port} is ready for the login.")


def write_fault(folder: Path) -> str | None:
    """Why the folder can't take a trade's records, if it can't. It blocks."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))  # zeros would take no room on some disks
            probe.flush()
            os.fsync(probe.fileno())
    except OSError as error:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror
        return f"Nothing can be saved in {folder}: {cause}."
    return None


def other_kite_on_path() -> list[Check]:
    """A warning if typing `kite` would run some other program. It blocks."""
    found, ours = shutil.which("kite"), kite_command()
    with contextlib.suppress(OSError):
        if found and not filecmp.cmp(found, ours[0], shallow=False):  # pipx may copy ours
            detail = f"Typing `kite` runs {found}, which is not this Kite Desktop."
            remedy = (
                "It may be Zerodha's own CLI. Assistants are not affected. Move it later in the "
                f"PATH, or type {' '.join(ours)} in place of `kite`."
            )
            return [Check(ON_PATH, "warning", detail, remedy)]
    return []
