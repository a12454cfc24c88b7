"""The Qt application object."""

import asyncio
import os
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QEvent, QLoggingCategory, Qt
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from kite_desktop import __version__
from kite_desktop.base.bundled import RESOURCES
from kite_desktop.base.errors import UserError
from kite_desktop.ui import theme
from kite_desktop.ui.event_loop import EventLoop

APP_NAME = "Kite Desktop"
APP_ID = "kite-desktop"
ICON_FILE = RESOURCES / "icons" / f"{APP_ID}.svg"


def create_application() -> QApplication:
    os.environ.setdefault("QT_MAC_SET_RAISE_PROCESS", "0")  # or raising a dialog takes the keyboard
    application = QApplication([*sys.argv[:1], *_theme_arguments()])
    application.setApplicationName(APP_NAME)
    application.setApplicationVersion(__version__)
    application.setDesktopFileName(APP_ID)
    application.setWindowIcon(QIcon(str(ICON_FILE)))
    application.setQuitOnLastWindowClosed(False)
    application.setStyle("Fusion")
    theme.follow_system(application)
    return application


def is_under_wayland() -> bool:
    """Natively or through XWayland. There the compositor decides what is on top and has focus."""
    platform = QGuiApplication.platformName()
    return platform.startswith("wayland") or (platform == "xcb" and "WAYLAND_DISPLAY" in os.environ)


def _theme_arguments() -> list[str]:
    """Our Qt can't load a Linux desktop's own theme, so it asks the portal about dark mode."""
    is_on_desktop = sys.platform == "linux" and os.environ.get("QT_QPA_PLATFORM") != "offscreen"
    return ["-platformtheme", "xdgdesktopportal"] if is_on_desktop else []


def run_to_the_end(
    application: QApplication, life: Coroutine[Any, Any, None], ask_to_end: Callable[[], object]
) -> None:
    """Run `life` on Qt's loop.

    Qt stops that loop when the desktop logs out, so it is run once more for `life` to end in
    order: a request that is on its way to Kite has yet to be recorded.
    """
    with asyncio.Runner(loop_factory=lambda: EventLoop(application)) as runner:
        loop = runner.get_loop()
        task = loop.create_task(life)
        task.add_done_callback(lambda _: loop.stop())
        loop.run_forever()
        # With the display gone, Qt stops the loop at every turn, and warns each time.
        QLoggingCategory.setFilterRules("*.warning=false")
        while not task.done():
            ask_to_end()
            loop.run_forever()
    # Left to the interpreter's exit, widgets are freed in an order that can crash PySide.
    for window in application.topLevelWidgets():
        window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    task.result()


def show_fatal_error(error: UserError) -> None:
    """Blocks, so only once the event loop has ended."""
    box = QMessageBox(QMessageBox.Icon.Critical, "Kite Desktop can't start", str(error))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
