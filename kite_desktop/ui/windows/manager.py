"""Which window to show. Neither is imported or built until it is wanted."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QWidget

from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.core import Core
from kite_desktop.ui.windows.status_line import discard

if TYPE_CHECKING:
    from kite_desktop.ui.windows.main_window import MainWindow
    from kite_desktop.ui.windows.welcome.window import WelcomeWindow


class Windows:
    """The owner of the main window and the welcome window."""

    def __init__(self, core: Core) -> None:
        self.review_requested: Signal[[]] = Signal()
        self.main: MainWindow | None = None
        self.welcome: WelcomeWindow | None = None
        self._core = core
        self._tasks = Tasks()
        self._opening: asyncio.Task[None] | None = None

    def show(self, page: str | None = None, profile: str | None = None) -> None:
        """Show a page, by its name in lower case. By default it is Today once logged in.

        On a first run the welcome window comes instead, unless the person is practising.
        """
        if self._is_welcome_due(page, profile):
            self._show_welcome(is_first_run=True)
        else:
            self._show_main(page or self._first_page(profile), profile)

    def show_in_steps(self, page: str | None = None, profile: str | None = None) -> None:
        """Like `show`, but a few frames later, so that a first opening holds up nothing else."""
        self._stop_opening()
        self._opening = self._tasks.start(self._prepare_and_show(page, profile))

    def close(self) -> None:
        """Discard both windows, and end whatever they started. It is for quitting."""
        self._stop_opening()
        for window in filter(None, (self.main, self.welcome)):
            discard(window)
        self.main = self.welcome = None

    async def _prepare_and_show(self, page: str | None, profile: str | None) -> None:
        if not self._is_welcome_due(page, profile):
            QFontMetrics(QApplication.font()).height()  # the first use of a font loads it
            await asyncio.sleep(0)
            import_module(f"{__package__}.main_window")
            await asyncio.sleep(0)
            main = self._main_window()
            await asyncio.sleep(0)
            await main.prepare(page or self._first_page(profile))
            main.ensurePolished()
            await asyncio.sleep(0)
            main.winId()  # the native window, whose making waits on the display
            await asyncio.sleep(0)
        self.show(page, profile)

    def _stop_opening(self) -> None:
        if self._opening:
            self._opening.cancel()

    def _is_welcome_due(self, page: str | None, profile: str | None) -> bool:
        is_practising = PRACTICE in (profile, *self._core.profiles.accounts) or _is_open(self.main)
        is_setting_up = _is_open(self.welcome) and not (page or profile)
        return is_setting_up or (self._core.profiles.is_first_run and not is_practising)

    def _first_page(self, profile: str | None) -> str:
        account = self._core.profiles.accounts.get(profile or self._core.profiles.default)
        return "today" if account and account.session.login else "accounts"

    def _main_window(self) -> "MainWindow":
        from kite_desktop.ui.windows.main_window import MainWindow

        if not self.main:
            self.main = MainWindow(self._core, self.review_requested.emit, self._add_account)
        return self.main

    def _show_main(self, page: str, profile: str | None) -> None:
        main = self._main_window()
        main.navigate_to(page, profile)
        _bring_forward(main)

    def _add_account(self, profile: str) -> None:
        """With a profile's name, the steps give that one its Kite app."""
        self._show_welcome(is_first_run=False, profile=profile)

    def _show_welcome(self, *, is_first_run: bool, profile: str = "") -> None:
        from kite_desktop.ui.windows.welcome.window import WelcomeWindow

        if not (self.welcome and _is_open(self.welcome)):
            if self.welcome:
                discard(self.welcome)
            self.welcome = WelcomeWindow(
                self._core, self._leave_welcome, is_first_run=is_first_run, profile=profile
            )
        _bring_forward(self.welcome)

    def _leave_welcome(self, profile: str) -> None:
        if self.welcome:
            self.welcome.hide()
        account = self._core.profiles.accounts.get(profile)
        self._show_main(
            "history" if account and account.has_no_app else self._first_page(profile), profile
        )


def _is_open(window: QWidget | None) -> bool:
    return window is not None and window.isVisible()


def _bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
