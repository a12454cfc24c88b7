"""How to start this installation's other processes.

Every command is absolute and none puts the working directory on `sys.path`: an MCP client starts
us inside whatever project its user has open, with a PATH of its own.
"""

import os
import sys

# The hidden `kite` subcommand that stands in for `python -m` in a frozen build.
RUN_MODULE = "run-module"
RUNNABLE_MODULES = ("kite_desktop.catalog.update.worker", "kite_desktop.history.worker")

FROZEN: bool = getattr(sys, "frozen", False)


def kite_command() -> list[str]:
    return _installed("kite") or _python("kite_desktop")


def tray_command() -> list[str]:
    return _installed("kite-desktop") or _python("kite_desktop.app")


def module_command(module: str) -> list[str]:
    """The command that runs `main()` of one of RUNNABLE_MODULES. Arguments may follow it."""
    return [*kite_command(), RUN_MODULE, module] if FROZEN else _python(module)


def _python(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def _installed(program: str) -> list[str] | None:
    file = f"{program}.exe" if sys.platform == "win32" else program
    # Not resolved: a virtual environment's interpreter is a link to one outside it.
    beside = os.path.dirname(sys.executable)
    if FROZEN:  # even if an upgrade has taken it away for the moment: there is no `python -m`
        return [os.path.join(beside, file)]
    for folder in (beside, os.path.join(beside, "Scripts")):
        if os.path.isfile(path := os.path.join(folder, file)):
            return [path]
    return None
