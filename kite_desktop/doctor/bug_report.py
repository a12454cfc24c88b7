"""What a bug report needs: versions, shapes and which checks failed.

It holds no amount, symbol, id or secret, so it takes a check's name and state, never its words.
"""

import contextlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from kite_desktop import __version__
from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import FROZEN

_FORMAT = 1
_PACKAGES = ("PySide6-Essentials", "qasync", "mcp", "pydantic", "httpx", "keyring")


def write_bug_report(file: Path, checks: list[dict[str, Any]], of_tray: dict[str, Any]) -> None:
    """Raises UserError."""
    report = {
        "format": _FORMAT,
        "versions": _versions() | {"tray": of_tray.get("version")},
        "checks": [{"name": it["name"], "state": it["state"]} for it in checks],
        "kite": of_tray.get("kite"),
    }
    try:
        file.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise UserError(f"The report can't be written to {file}: {error.strerror}.") from None


def _versions() -> dict[str, Any]:
    versions = {
        "kite_desktop": __version__,
        "installed_by": "installer" if FROZEN else "pip",
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
    }
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
