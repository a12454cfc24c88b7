"""Keeps the tray icon, its tooltip and its menu in step with the core."""

import asyncio
import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QSystemTrayIcon

from kite_desktop.accounts.account import Account
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.core import Core
from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from kite_desktop.ui.tray.commands import Commands
from kite_desktop.ui.tray.contents import Contents
from kite_desktop.ui.tray.figures import TrayFigures
from kite_desktop.ui.tray.icon import State, icon
from kite_desktop.ui.tray.menu import Menu

_SECONDS_FOR_A_PANEL_TO_START = 120
_SETTLING_MS = 50  # so that a dialog or an order on its way goes first


class Tray(QObject):
    """The icon in the system tray."""

    def __init__(self, core: Core, approvals: ApprovalQueue, commands: Commands) -> None:
        self.menu = Menu()
        super().__init__(self.menu)
        self.state: State | None = None
        self._core = core
        self._approvals = approvals
        self._commands = commands
        self._contents = Contents(core, approvals, commands)
        self._tasks = Tasks()
        self._reading: asyncio.Task[None] | None = None
        self._on_message_click: Callable[[], object] | None = None
        self._watched: list[Signal[Any]] = []
        self._soon = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._soon.timeout.connect(self._refresh)
        self.menu.aboutToShow.connect(self._on_open)

        trading = core.trading
        for changes in (core.profiles, approvals, trading.journal, trading.cooldown):
            self._watch(changes.changed)
        for account in core.profiles.accounts.values():
            self._watch_catalog(account)
        core.profiles.opened.connect(self._watch_catalog)
        self._install()
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self._tasks.start(self._await_panel())

    def show_message(self, title: str, body: str, on_click: Callable[[], object] | None) -> None:
        self._on_message_click = on_click
        self.icon.showMessage(title, body, QSystemTrayIcon.MessageIcon.NoIcon)

    async def close(self) -> None:
        self._core.profiles.opened.disconnect(self._watch_catalog)
        for signal in self._watched:
            signal.disconnect(self._refresh_soon)
        await self._tasks.cancel()
        self._soon.stop()
        self.icon.hide()
        self.menu.close()
        self.menu.deleteLater()

    def _install(self) -> None:
        self.icon, self.state = QSystemTrayIcon(self), None
        self.icon.activated.connect(self._on_activated)
        self.icon.messageClicked.connect(self._on_message_clicked)
        self._refresh()
        self.icon.setContextMenu(self.menu)
        self.icon.show()

    async def _await_panel(self) -> None:
        """Reinstall the icon once a panel has started, which at login may be after us.

        Qt picks a tray protocol when the icon is made.
        """
        for _ in range(_SECONDS_FOR_A_PANEL_TO_START):
            await self._core.clock.sleep(1)
            if QSystemTrayIcon.isSystemTrayAvailable():
                self.icon.hide()
                self.icon.deleteLater()
                self._install()
                return

    def _watch(self, signal: Signal[Any]) -> None:
        if signal not in self._watched:  # profiles share a catalog
            self._watched.append(signal)
            signal.connect(self._refresh_soon)

    def _watch_catalog(self, account: Account) -> None:
        self._watch(account.catalog.changed)

    def _refresh_soon(self, *_what: object) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        if (state := self._contents.state) is not self.state:
            self.state = state
            self.icon.setIcon(icon(state))
        self.icon.setToolTip(self._contents.tooltip)
        self.menu.show_items(self._contents.items())

    def _on_open(self) -> None:
        if self._reading:
            self._reading.cancel()
        self._contents.figures = {
            it: TrayFigures(it) for it in self._contents.accounts if it.session.login
        }
        self._refresh()
        self._reading = self._tasks.start(self._read_figures())

    async def _read_figures(self) -> None:
        with_amounts, figures = self._core.settings.show_amounts_in_menu, self._contents.figures
        await asyncio.gather(
            *(it.read(with_amounts, self._refresh_soon) for it in figures.values())
        )

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS the same click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            if self._approvals.count:
                self._approvals.review()
            else:
                self._commands.show_window()

    def _on_message_clicked(self) -> None:
        if self._on_message_click:
            self._on_message_click()
