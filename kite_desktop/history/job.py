"""What the tray asks of the history worker."""

import hashlib
from typing import NamedTuple

from kite_desktop import __version__
from kite_desktop.history.imports import Contents

FAILED = 3  # the worker's exit code, once it has printed the reason


class Job(NamedTuple):
    profile: str
    user_id: str | None
    now: str
    imports_file: str
    fills_file: str
    fills_revision: str
    results_file: str | None  # None while more downloads are to follow
    download: str | None = None

    def revision(self, contents: Contents) -> str:
        """It changes with anything that the results depend on."""
        inputs = repr((__version__, contents, self.fills_revision))
        return hashlib.sha256(inputs.encode()).hexdigest()
