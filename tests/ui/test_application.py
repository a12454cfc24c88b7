import os
import subprocess
import sys

from kite_desktop.core.logs import LOG_FILE

# A session manager, or the Dock, ends an app by asking Qt to quit.
LOGGING_OUT = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from kite_desktop import app
from kite_desktop.ui.shell import Shell

async def greet_then_log_out(*arguments, greet=Shell.show_on_launch):
    await greet(*arguments)
    QTimer.singleShot(0, QApplication.quit)

Shell.show_on_launch = greet_then_log_out
sys.exit(app.main())
"""


def test_a_desktop_logout_ends_the_app_in_order(home):
    environment = os.environ | {
        "KITE_DESKTOP_HOME": str(home),
        "QT_QPA_PLATFORM": "offscreen",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/none",
    }
    done = subprocess.run([sys.executable, "-c", LOGGING_OUT], env=environment, timeout=60)
    assert done.returncode == 0
    first, *_, last = (home / LOG_FILE).read_text().splitlines()
    assert "Started version" in first
    assert last.endswith("Stopped")
    assert not (home / "tray.sock").exists()
