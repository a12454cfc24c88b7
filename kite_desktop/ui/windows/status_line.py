"""Running what a control asks for, and saying in place how it went."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QLabel, QWidget
from shiboken6 import isValid

from kite_desktop.base.errors import UserError
from kite_desktop.base.redaction import redact
from kite_desktop.base.text import plain
from kite_desktop.ui.windows.controls import restyle, scroll_to

Work = Callable[[], Coroutine[Any, Any, str | None]]

log = logging.getLogger(__name__)


class StatusLine(QLabel):
    """A line that reports on a control's work. It is hidden while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)  # or a long path would widen the page
        self.hide()
        self._task: asyncio.Task[None] | None = None
        self._disabled: tuple[QWidget, ...] = ()
        self._had_focus: QWidget | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def run(self, work: Work, *controls: QWidget, saying: str = "") -> None:
        """Disable the controls meanwhile, then show the text or the UserError that `work` gives.

        If it gives None, the line stays as it is. It takes the place of any work still under way.
        """
        self.cancel()
        self.say(saying)
        self._disabled = controls
        for control in controls:
            if control is self.window().focusWidget():
                self._had_focus = control
                _holder(control).setFocus()  # or a neighbour would get it, and a second press
            control.setEnabled(False)
        self._task = asyncio.ensure_future(self._report(work))

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
            self._release()

    def say(self, text: str = "", tone: str = "muted") -> None:
        text = plain(redact(text), 1000)
        restyle(self, tone=tone)
        if text != self.text():
            self.setText(text)
            self.setVisible(bool(text))
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
            if tone == "bad":
                QTimer.singleShot(0, self, self._come_into_view)

    async def _report(self, work: Work) -> None:
        try:
            outcome, tone = await work(), "good"
        except (UserError, OSError) as error:
            outcome, tone = str(error), "bad"
        except Exception:
            log.exception("A window's work failed")
            outcome, tone = "Kite Desktop hit a fault. Its log, under Settings, says more.", "bad"
        if self._task is asyncio.current_task():  # cancelled work can still end with an error
            if outcome is not None:
                self.say(outcome, tone)
            self._release()

    def _release(self) -> None:
        for control in filter(isValid, self._disabled):
            control.setEnabled(True)
        pressed = self._had_focus
        if pressed and isValid(pressed) and self.window().focusWidget() is _holder(pressed):
            pressed.setFocus()
        self._task, self._disabled, self._had_focus = None, (), None

    def _come_into_view(self) -> None:
        scroll_to(self)


def _holder(control: QWidget) -> QWidget:
    return control.parentWidget() or control


def discard(widget: QWidget) -> None:
    """Take a widget away for good, with the work that it started."""
    widget.hide()
    for line in widget.findChildren(StatusLine):
        line.cancel()
    widget.deleteLater()
