"""On Linux, the desktop's preference comes from its portal, here one of the test's own."""

import asyncio
import os
import sys

import pytest

from tests.support.buses import asked, private_bus, service, unsupported

jeepney = pytest.importorskip("jeepney")

WHICH_THEME = """
from kite_desktop.ui import application, theme
application.create_application()
print("dark" if theme.colours() is theme.DARK else "light")
"""


@pytest.mark.parametrize(("preference", "expected"), [(1, b"dark"), (2, b"light")])
async def test_the_theme_follows_the_desktop(home, preference, expected):
    def answer(call):
        if asked(call)[2] != "ReadAll":
            return unsupported(call)
        settings = {"org.freedesktop.appearance": {"color-scheme": ("u", preference)}}
        return jeepney.new_method_return(call, "a{sa{sv}}", (settings,))

    with private_bus(home / "session") as bus:
        environment = os.environ | {"DBUS_SESSION_BUS_ADDRESS": bus, "QT_QPA_PLATFORM": "minimal"}
        async with service(bus, "org.freedesktop.portal.Desktop", answer):
            app = await asyncio.create_subprocess_exec(
                sys.executable, "-c", WHICH_THEME, env=environment, stdout=asyncio.subprocess.PIPE
            )
            printed, _ = await app.communicate()

    assert printed.strip() == expected
