"""What the welcome window and the main window have in common."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel

from kite_desktop.core import Core
from kite_desktop.ui.widgets import label
from kite_desktop.ui.windows.page import View

_USUAL_LINE_HEIGHT = 16


class Window(View):
    """A top-level window of the app. Closing it only hides it."""

    def __init__(self, core: Core, title: str, usual: QSize, smallest: QSize) -> None:
        """The sizes grow with the system's font, as far as the screen allows."""
        super().__init__(core)
        self.setWindowTitle(title)
        scale = max(self.fontMetrics().height() / _USUAL_LINE_HEIGHT, 1)
        room = self.screen().availableSize() * 0.95
        self.comfortable_width = (smallest * scale).width()
        self.setMinimumSize((smallest * scale).boundedTo(room))
        self.resize((usual * scale).boundedTo(room))
        self.bind("Ctrl+W", self.close)
        self.bind("Ctrl+Q", self.quit)

    def bind(self, keys: str, on_press: Callable[[], object]) -> None:
        QShortcut(QKeySequence(keys), self).activated.connect(on_press)

    def quit(self) -> None:
        self.core.quit_requested.emit()

    def logo(self, size: int) -> QLabel:
        widget = label(wrap=False)
        widget.setPixmap(self.windowIcon().pixmap(size))
        return widget
