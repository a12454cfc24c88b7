"""Starting the tray when the user logs in to the computer."""

import hashlib
import plistlib
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import tray_command
from kite_desktop.base.files import write_atomically
from kite_desktop.desktop.desktop_file import desktop_file
from kite_desktop.desktop.machine import HOME_VARIABLE, Machine, instance_environment

_AT_LOGIN = "Starting at login"


class Autostart(Protocol):
    """The system's switch for starting the tray at login.

    Each method blocks on the disk. A change can be repeated, and raises UserError on failure.
    """

    def enabled(self) -> bool: ...
    def enable(self) -> None: ...
    def disable(self) -> None: ...


@dataclass(frozen=True)
class Launch:
    """The command and environment that start the tray."""

    command: Sequence[str]
    env: Mapping[str, str]

    @property
    def name(self) -> str:
        """The entry's name. Each state folder is a separate instance, with an entry of its own."""
        if home := self.env.get(HOME_VARIABLE):
            return f"kite-desktop-{hashlib.sha256(home.encode()).hexdigest()[:8]}"
        return "kite-desktop"


def system_autostart() -> Autostart:
    launch = Launch([*tray_command(), "--background"], instance_environment())
    if sys.platform == "win32":
        return RunKey(launch)
    if sys.platform == "darwin":
        return LaunchAgent(launch, Machine())
    return DesktopEntry(launch, Machine())


class EntryFile:
    """An entry that the system has for as long as its file exists."""

    def __init__(self, path: Path, content: bytes, purpose: str = _AT_LOGIN) -> None:
        self.path = path
        self._content = content
        self._purpose = purpose

    def enabled(self) -> bool:
        return self.path.is_file()

    def enable(self) -> None:
        with _explaining_failure(self._purpose):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, self._content)

    def disable(self) -> None:
        with _explaining_failure(self._purpose):
            self.path.unlink(missing_ok=True)


class DesktopEntry(EntryFile):
    """Linux: a file in the XDG autostart folder."""

    # How desktops' own settings turn an entry off.
    _TURNED_OFF = re.compile(
        rb"^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", re.MULTILINE
    )

    def __init__(self, launch: Launch, machine: Machine) -> None:
        path = machine.config_home / "autostart" / f"{launch.name}.desktop"
        super().__init__(path, desktop_file(launch.command, launch.env, Icon="kite-desktop"))

    def enabled(self) -> bool:
        return super().enabled() and not self._TURNED_OFF.search(self.path.read_bytes())


class LaunchAgent(EntryFile):
    """macOS: a property list that launchd reads at the next login."""

    def __init__(self, launch: Launch, machine: Machine) -> None:
        agent = {
            "Label": launch.name,
            "ProgramArguments": list(launch.command),
            "EnvironmentVariables": dict(launch.env),
            "RunAtLoad": True,
            # Otherwise launchd throttles it as a background job.
            "ProcessType": "Interactive",
        }
        path = machine.home / "Library" / "LaunchAgents" / f"{launch.name}.plist"
        super().__init__(path, plistlib.dumps(agent))


def windows_command_line(launch: Launch) -> str:
    """The command line for a Run value.

    A Run value has no environment of its own, so one that needs it goes through cmd.
    """
    line = subprocess.list2cmdline(launch.command)
    if launch.env:
        steps = [
            *(f'set "{name}={value}"' for name, value in launch.env.items()),
            f'start "" {line}',
        ]
        script = "&& ".join(re.sub(r'[\^"%&|<>()]', r"^\g<0>", step) for step in steps)
        line = f'cmd.exe /d /v:off /s /c "{script}"'
    if len(line) > 260:
        raise UserError(
            "Windows won't start a command of over 260 characters at login. "
            f"Install Kite Desktop, or point {HOME_VARIABLE}, at a shorter path."
        )
    return line


if sys.platform == "win32":
    import winreg

    class RunKey:
        """Windows: a value under the user's Run key."""

        _RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
        # Task Manager turns an entry off with an odd first byte here.
        _APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"

        def __init__(self, launch: Launch) -> None:
            self._launch = launch

        def enabled(self) -> bool:
            approval = self._read(self._APPROVED)
            return bool(self._read(self._RUN)) and not (approval and approval[0] % 2)

        def enable(self) -> None:
            line = windows_command_line(self._launch)
            with (
                _explaining_failure(),
                winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._RUN) as key,
            ):
                winreg.SetValueEx(key, self._launch.name, 0, winreg.REG_SZ, line)
            self._delete(self._APPROVED)

        def disable(self) -> None:
            self._delete(self._RUN)

        def _read(self, path: str) -> Any:
            with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
                return winreg.QueryValueEx(key, self._launch.name)[0]
            return None

        def _delete(self, path: str) -> None:
            with (
                _explaining_failure(),
                suppress(FileNotFoundError),
                winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, access=winreg.KEY_SET_VALUE) as key,
            ):
                winreg.DeleteValue(key, self._launch.name)


@contextmanager
def _explaining_failure(purpose: str = _AT_LOGIN) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{purpose} couldn't be changed: {error}") from None
