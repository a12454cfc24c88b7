"""`kite-desktop` with a server on loopback in Zerodha's place, so that real profiles can be tested.

python -m tests.support.tray_on_loopback ROOT NOW REPORT_FILE [kite-desktop's options]
"""

import inspect
import sys
from datetime import datetime
from pathlib import Path

from kite_desktop import app
from kite_desktop.accounts import venues
from tests.support import screen_reader
from tests.support.clock import MovableClock


def main():
    root, now, report_file = sys.argv[1:4]
    del sys.argv[1:4]
    assert root.startswith("http://127.0.0.1:")
    venues.ZERODHA = venues.Roots(root, root)

    from kite_desktop.core import core
    from kite_desktop.ui import application

    assert inspect.signature(core.Core).parameters["zerodha"].default == (root, root)
    core.Clock = lambda: MovableClock(datetime.fromisoformat(now))
    create = application.create_application
    application.create_application = lambda: screen_reader.attach(create(), Path(report_file))
    return app.main()


if __name__ == "__main__":
    sys.exit(main())
