"""Opening a page in the user's own browser."""

import os
import webbrowser

from kite_desktop.base.executables import FROZEN

_LIBRARY_PATH = "LD_LIBRARY_PATH"

# A frozen build points this at its own libraries, with which a browser may not start.
_BUNDLED_PATH = os.environ.get(_LIBRARY_PATH) if FROZEN else None


def open_url(url: str) -> bool:
    """Open the address, and say whether a browser took it.

    It can block for seconds, so call it in a thread.
    """
    if _BUNDLED_PATH is None:
        return webbrowser.open(url)
    if users_path := os.environ.get(f"{_LIBRARY_PATH}_ORIG"):
        os.environ[_LIBRARY_PATH] = users_path
    else:
        os.environ.pop(_LIBRARY_PATH, None)
    try:
        return webbrowser.open(url)
    finally:
        os.environ[_LIBRARY_PATH] = _BUNDLED_PATH
