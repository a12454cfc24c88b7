"""Starting the tray from a command, so that it owes nothing to the client and outlives it."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Any

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import tray_command
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.base.redaction import redact
from kite_desktop.base.text import plain
from kite_desktop.link.dial import TIMEOUT, Link, NotRunning
from kite_desktop.link.instance import DESKTOP_VARIABLES, recorded_desktop, try_lock

_POSIX_VARIABLES = ("HOME", "LC_ALL", "LC_CTYPE", "LOGNAME", "PATH", "SHELL", "TMPDIR", "USER")
_WINDOWS_VARIABLES = (
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
)
_POLL_INTERVAL = 0.003
_RELAUNCH_INTERVAL = 1.0


def launch_tray(folder: str) -> None:
    """Start the tray, and return once one is listening.

    Raises UserError, at once if the tray exits with one.
    """
    deadline = time.monotonic() + TIMEOUT
    # Clients start their servers together. One relay launches, and the others wait for it.
    while not (launch_lock := try_lock(Path(folder, "launch.lock"))):
        if _poll(folder, deadline):
            return
    try:
        while not _is_listening(folder):
            _launch_once(folder, deadline)
    finally:
        launch_lock.release()


def _tray_environment(folder: str) -> dict[str, str]:
    system = _WINDOWS_VARIABLES if sys.platform == "win32" else _POSIX_VARIABLES
    allowed = {
        name: os.environ[name] for name in (*system, *DESKTOP_VARIABLES) if name in os.environ
    }
    recorded = recorded_desktop(folder)
    # Some desktops name this file afresh at each login.
    if not os.path.exists(recorded.get("XAUTHORITY", "")):
        recorded.pop("XAUTHORITY", None)
    home = {"KITE_DESKTOP_HOME": folder} if os.environ.get("KITE_DESKTOP_HOME") else {}
    testing = local_kite_variables()
    # Only beside a test server: a person's own tray must never start where they can't see it.
    if testing and os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        testing["QT_QPA_PLATFORM"] = "offscreen"
    return allowed | recorded | home | testing


def _launch_once(folder: str, deadline: float) -> None:
    """Spawn a tray and wait for it.

    Returns with no tray if ours gave way to another that was just then quitting.
    """
    with tempfile.TemporaryFile(dir=folder) as stderr:
        try:
            tray = _spawn(folder, stderr)
        except OSError as error:
            raise UserError(f"Kite Desktop could not be started: {error}.") from None
        threading.Thread(target=tray.wait, daemon=True).start()  # or it would end as a zombie
        earliest_retry = time.monotonic() + _RELAUNCH_INTERVAL
        while not _poll(folder, deadline):
            if tray.returncode:
                raise UserError(
                    f"Kite Desktop could not start: {_stderr_tail(stderr, tray.returncode)}\n"
                    "Run `kite-desktop` in a terminal to see more, or `kite doctor`."
                )
            if tray.returncode == 0 and time.monotonic() > earliest_retry:
                return


def _spawn(folder: str, stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    def start(**detachment: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*tray_command(), "--background"],
            cwd=folder,
            env=_tray_environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            **detachment,
        )

    # A client ends its server's whole process group or job, which must not include the tray.
    if sys.platform == "win32":
        detached = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return start(creationflags=detached | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # the job lets nothing leave
            return start(creationflags=detached)
    else:
        return start(start_new_session=True)


def _poll(folder: str, deadline: float) -> bool:
    if time.monotonic() > deadline:
        raise UserError(
            f"Kite Desktop did not start within {TIMEOUT:g} seconds. "
            "Run `kite-desktop` in a terminal to see why."
        )
    time.sleep(_POLL_INTERVAL)
    return _is_listening(folder)


def _is_listening(folder: str) -> bool:
    try:
        Link(folder).close()
    except NotRunning:
        return False
    return True


def _stderr_tail(stderr: IO[bytes], exit_code: int) -> str:
    stderr.seek(0)
    lines = stderr.read().decode(errors="replace").strip().splitlines()
    return plain(redact(" ".join(lines[-3:])), 600) or f"it exited with code {exit_code}."
