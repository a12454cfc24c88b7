"""A place in Linux's applications menu, which pip, pipx and the tarball don't give."""

from pathlib import Path

from kite_desktop.base.bundled import RESOURCES
from kite_desktop.base.executables import tray_command
from kite_desktop.desktop.autostart import EntryFile, Launch
from kite_desktop.desktop.desktop_file import desktop_file
from kite_desktop.desktop.machine import Machine, instance_environment


def menu_entry(machine: Machine) -> EntryFile | None:
    """None on other systems, and where a package has made the entry. It blocks on the disk."""
    launch = Launch(tray_command(), instance_environment())
    name = Path("applications", f"{launch.name}.desktop")
    shared = machine.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    if machine.platform != "linux" or any((it / name).exists() for it in shared.split(":")):
        return None
    content = desktop_file(
        launch.command,
        launch.env,
        Comment="Let AI assistants use Zerodha Kite, with you approving every trade",
        Icon=str(RESOURCES / "icons" / "kite-desktop.svg"),
        Categories="Office;Finance;",
        StartupWMClass="Kite Desktop",
    )
    own = machine.location("XDG_DATA_HOME", machine.home / ".local" / "share")
    return EntryFile(own / name, content, "The applications menu")
