"""Widgets that show the core's state, and do nothing while they are hidden."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.base.signals import Signal
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, Part, column, label, panel, scrolling
from kite_desktop.ui.windows.controls import Picker, beside

MARGINS = (28, 22)


class View(QWidget):
    """A widget that refreshes from the core's signals while it is visible."""

    def __init__(self, core: Core) -> None:
        super().__init__()
        self.core = core
        self._listeners: list[tuple[Signal[Any], Callable[..., object]]] = []
        self._is_listening = False
        self._refresh_due = QTimer(self, singleShot=True)
        self._refresh_due.timeout.connect(self.refresh)

    def refresh(self) -> None:
        """Show the current state. Called on being shown, and once after each burst of signals."""

    def refresh_in(self, seconds: float) -> None:
        if self._is_listening:
            self._refresh_due.start(round(seconds * 1000))

    def refresh_on(self, *signals: Signal[Any]) -> None:
        for signal in signals:
            self.listen(signal, self._refresh_soon)

    def listen(self, signal: Signal[Any], listener: Callable[..., object]) -> None:
        if (signal, listener) not in self._listeners:
            self._listeners.append((signal, listener))
            if self._is_listening:
                signal.connect(listener)

    def showEvent(self, _event: QShowEvent) -> None:
        if not self._is_listening:
            self._is_listening = True
            for signal, listener in self._listeners:
                signal.connect(listener)
            self.refresh()

    def hideEvent(self, _event: QHideEvent) -> None:
        if self._is_listening:
            self._is_listening = False
            self._refresh_due.stop()
            for signal, listener in self._listeners:
                signal.disconnect(listener)

    def _refresh_soon(self, *_details: object) -> None:
        self.refresh_in(0)


class Page(View):
    """A page of the main window."""

    def select_profile(self, profile: str) -> None:
        """Bring this profile into view."""

    def lay_out(self, *parts: Part) -> None:
        # From the outside in, since a widget is styled again whenever an ancestor gets a parent.
        self.setLayout(column(_scrolling_page(content := column())))
        content.addLayout(column(*parts, STRETCH, spacing=12))


class ProfilePage(Page):
    """A page about one profile at a time."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.picker = Picker("Profile", self.refresh)

    @property
    def profile(self) -> str:
        self.picker.offer(self.core.profiles.names, self.core.profiles.default)
        return self.picker.currentText()

    def select_profile(self, profile: str) -> None:
        if profile != self.profile:
            self.picker.setCurrentText(profile)
            self.refresh()

    async def open_account(self) -> Account:
        # Shielded, since the practice server must not be left half started.
        return await asyncio.shield(self.core.profiles.open(self.profile))

    def heading(self, title: str, purpose: str) -> QVBoxLayout:
        return heading(title, purpose, label("Profile", "muted", wrap=False), self.picker)


def heading(title: str, purpose: str, *controls: QWidget) -> QVBoxLayout:
    layout = column(beside(label(title, "title"), *controls), label(purpose, "muted"), spacing=4)
    layout.setContentsMargins(0, 0, 0, 4)
    return layout


def scrolling_column(*parts: Part, margins: tuple[int, int] = MARGINS) -> QScrollArea:
    return _scrolling_page(column(*parts, spacing=12), margins)


def _scrolling_page(content: QVBoxLayout, margins: tuple[int, int] = MARGINS) -> QScrollArea:
    area = scrolling(panel(content, margins=margins), "Page")
    area.setProperty("role", "page")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it follows the focus among its controls
    return area
