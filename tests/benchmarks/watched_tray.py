"""The real tray, watched: it prints when a window is painted or clicked, and obeys its input.

Each line out is an event's name and the monotonic time. Each line in is a command of
`Watcher._obey`, or the name of a page to show.
"""

import asyncio
import functools
import itertools
import os
import sys
import time

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea

from kite_desktop import app
from kite_desktop.trading.approval.approval import Consent
from kite_desktop.ui.shell import Shell

_PAINTS = (QEvent.Type.Expose, QEvent.Type.UpdateRequest)


def report(event):
    """Prints a little later, so as not to delay what is being timed."""
    say = functools.partial(print, event, time.monotonic(), flush=True)
    asyncio.get_running_loop().call_later(0.02, say)


class Watcher(QObject):
    def __init__(self, shell, core):
        super().__init__(QApplication.instance())
        self._shell, self._core = shell, core
        self._pulse = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._beat)
        self._reading_time, self._approves = None, False  # None: a real click must answer
        shell.approvals.opened.connect(self._watch_windows)
        shell.approvals.opened.connect(self._on_dialog)
        asyncio.get_running_loop().add_reader(sys.stdin, self._read_commands)
        self._watch_windows()  # the first look is slow, and must not be charged to a dialog

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.MouseButtonRelease:
            report("clicked")
        elif event.type() in _PAINTS:
            watched.event(event)  # paints every widget, and sends the picture to the display
            window = watched.windowHandle() if watched.isWidgetType() else watched
            if window.isExposed():
                report("painted")
            return True
        return False

    def _read_commands(self):
        for line in os.read(sys.stdin.fileno(), 4096).decode().splitlines():
            self._obey(*line.split())
        self._watch_windows()

    def _obey(self, command, *words):
        match command:
            case "approve-after" | "decline":
                self._reading_time = float(words[0]) if words else 0
                self._approves = command != "decline"
            case "press":
                self._press(" ".join(words))
            case "scroll":
                bar = self._page.findChild(QScrollArea).verticalScrollBar()
                bar.setValue(round(float(words[0]) * bar.maximum()))
            case "await-today":
                self._awaiting = asyncio.ensure_future(self._await_today())
            case "refresh":
                self._refreshing = asyncio.ensure_future(self._refresh())
            case "start-pulse":
                self._beats = []
                self._beat()
                self._pulse.start()
                report("pulsing")
            case "stop-pulse":
                self._beat()
                self._pulse.stop()
                for name, times in zip(
                    ("stalled", "worked"), zip(*self._beats, strict=True), strict=True
                ):
                    print(name, max(b - a for a, b in itertools.pairwise(times)), flush=True)
            case "hide":
                QApplication.closeAllWindows()
            case "welcome":
                from kite_desktop.ui.windows.welcome.window import WelcomeWindow

                self._welcome = WelcomeWindow(self._core, print, is_first_run=True)
                self._welcome.show()
            case page:
                self._shell.show_window(page)
                self._opening = asyncio.ensure_future(self._watch_once_open())

    @property
    def _page(self):
        return self._shell._windows.main._stack.currentWidget()

    def _press(self, name):
        buttons = self._page.findChildren(QPushButton)
        next(it for it in buttons if name in (it.accessibleName(), it.text())).click()

    async def _watch_once_open(self):
        await self._shell._windows._opening
        self._watch_windows()

    async def _await_today(self):
        """Until the page has drawn figures other than those that it has now."""
        await self._opening
        page = self._page
        before = page.today
        while page.today is before or page._drawing.is_busy:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        report("drawn")

    def _beat(self):
        self._beats.append((time.monotonic(), time.thread_time()))

    def _on_dialog(self, _approval):
        if self._reading_time is not None:
            self._answering = asyncio.ensure_future(self._answer(self._shell.approvals.dialog))

    async def _answer(self, dialog):
        """As a person would who has no need to scroll, type or wait for the button."""
        approval = dialog.approval
        await approval.assessment.settled.wait()
        while not dialog._is_up_to_date:  # noqa: ASYNC110
            await asyncio.sleep(0)
        dialog.repaint()
        report("approvable")
        await asyncio.sleep(self._reading_time)
        if not self._approves:
            dialog.decline()
            return
        report("clicked")
        approval.assessment.freeze()
        dialog._answer.set_result(Consent(str(approval.must_type[1]) if approval.must_type else ""))

    async def _refresh(self):
        await (await self._core.profiles.open()).catalog.refresh()
        report("refreshed")

    def _watch_windows(self, *_):
        for widget in QApplication.topLevelWidgets():
            is_ours = type(widget).__module__.startswith("kite_desktop")  # not Qt's tray icon
            if (window := widget.windowHandle()) and is_ours and widget.isVisible():
                widget.installEventFilter(self)
                window.installEventFilter(self)


def _attach(shell, core, attach=Shell.attach):
    attach(shell, core)
    Watcher(shell, core)


if __name__ == "__main__":
    Shell.attach = _attach
    sys.exit(app.main())
