"""Keeping what was typed for another window out of a prompt that took the keyboard."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow

HOW_TO_LIFT = "Ctrl+R to use the keyboard"

_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.TouchBegin)


class StrayKeyGuard(QObject):
    """Drops a window's keys until the person clicks it, presses Ctrl+R, or comes back to it.

    Waiting for a pause in the typing would not do: people pause, and go on with a space.
    """

    def __init__(self, window: QWindow, on_lifted: Callable[[], None]) -> None:
        super().__init__(window)
        self._on_lifted = on_lifted
        self._has_had_focus = False
        window.installEventFilter(self)

    def lift(self) -> None:
        if window := self.parent():
            window.removeEventFilter(self)
        self._on_lifted()

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            has_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
            if event.type() == QEvent.Type.KeyPress and has_control and event.key() == Qt.Key.Key_R:
                self.lift()
            return True
        is_focus = event.type() == QEvent.Type.FocusIn
        if event.type() in _CLICKS or (is_focus and self._has_had_focus):
            self.lift()
        self._has_had_focus |= is_focus
        return False
