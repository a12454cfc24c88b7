"""The tray's entry point."""

import subprocess
import sys


def test_a_second_launch_loads_neither_the_core_nor_qt():
    script = "import sys, kite_desktop.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert not {"kite_desktop.core", "PySide6", "mcp", "httpx", "pydantic"} & set(loaded)
