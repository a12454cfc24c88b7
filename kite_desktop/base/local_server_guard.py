"""The guard on running against another Kite-compatible server, as tests and benchmarks do."""

import os
import re

from kite_desktop.base.errors import UserError
from kite_desktop.home import default_folder, state_folder

_REQUIRED = ("KITE_API_ROOT", "KITE_API_KEY", "KITE_ACCESS_TOKEN")
_VARIABLES = (*_REQUIRED, "KITE_POLICY")
_OURS = {"KITE_API_ROOT", "KITE_POLICY"}  # people set the other two for their own scripts

# Narrower than a URL parser on purpose: no two parsers can disagree about the host of a match.
_LOOPBACK_ROOT = (
    r"(?a)https?://(localhost|\[::1\]|127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})"
    r"(:\d{1,5})?(/[\w./-]*)?"
)


def local_kite_variables() -> dict[str, str]:
    """KITE_API_ROOT and its companions, trimmed; empty in ordinary use.

    Raises UserError if they are incomplete, or could reach a real account or the real tray.
    """
    found = {name: value for name in _VARIABLES if (value := os.environ.get(name, "").strip())}
    # A blank root still counts: a test that lost it must not reach the real tray.
    if not (found and _OURS & os.environ.keys()):
        return {}
    if fault := _fault(found):
        raise UserError(
            f"{fault}. These variables point Kite Desktop at a test server on this computer. "
            f"To use your own account, unset {', '.join(found)}."
        )
    return found


def _fault(found: dict[str, str]) -> str | None:
    if missing := [name for name in _REQUIRED if name not in found]:
        return f"{next(iter(found))} is set without {' and '.join(missing)}"
    if not re.fullmatch(_LOOPBACK_ROOT, found["KITE_API_ROOT"]):
        return "KITE_API_ROOT must be a loopback address, such as http://127.0.0.1:8000"
    if state_folder() == default_folder():
        return "KITE_API_ROOT needs KITE_DESKTOP_HOME set to a folder of its own"
    return None
