"""A window that appears unbidden, while the person may be typing somewhere else."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QCursor, QGuiApplication, QKeyEvent, QPainter
from PySide6.QtWidgets import QWidget

from kite_desktop.ui.application import is_under_wayland
from kite_desktop.ui.prompts.stray_keys import HOW_TO_LIFT, StrayKeyGuard
from kite_desktop.ui.widgets import label

_TITLE_BAR = 36
_EDGE = 6
_ROOM_TO_GROW = 240
_LINGER_MS = 12


class Prompt(QWidget):
    """On top, without the keyboard. Not a QDialog, where Enter would press a button."""

    def __init__(self, title: str, keys: str = "") -> None:
        """`keys` says which keys do what."""
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle(title)
        self.key_hint = label(role="small", wrap=False)  # for a subclass to place
        self._guard: StrayKeyGuard | None = None
        if is_under_wayland():  # which may give it the keyboard regardless
            self.create()
            self._guard = StrayKeyGuard(self.windowHandle(), self._show_keys)
        self.key_hint.setText(HOW_TO_LIFT if self._guard else keys)
        self._keys = keys

    def decline(self) -> None:
        raise NotImplementedError

    @staticmethod
    def room() -> QRect:
        """Where it may be, with its title bar still on the screen."""
        screen = QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
        return screen.availableGeometry().adjusted(0, _TITLE_BAR, 0, -_EDGE)

    @staticmethod
    def can_move() -> bool:
        """On Wayland a window can't place itself, so it could grow only downwards."""
        return not QGuiApplication.platformName().startswith("wayland")

    def position(self, width: int, height: int) -> None:
        """In the middle, or below it if that leaves no room to grow."""
        room = self.room()
        size = QSize(width, height).boundedTo(room.size())
        spare = room.size() - size
        above = min(max(spare.height() // 2, _ROOM_TO_GROW), spare.height())
        self._place(QRect(room.topLeft() + QPoint(spare.width() // 2, above), size))
        self.create()  # here, as showing it and its first paint share a frame

    def reserve_pixels(self) -> None:
        """On X11, touch the window's memory ahead of its first paint: that can take a frame."""
        if QGuiApplication.platformName() == "xcb":
            store = self.backingStore()
            store.resize(self.size())
            store.beginPaint(self.rect())
            with QPainter(store.paintDevice()) as painter:
                painter.fillRect(self.rect(), self.palette().window())
            store.endPaint()

    def present(self) -> None:
        self.show()
        self.raise_()

    def move_top(self, height: int) -> None:
        """Take that height, as far as the screen allows, with its lower edge where it is."""
        box = self.geometry()
        top = max(box.bottom() + 1 - height, self.screen().availableGeometry().top() + _TITLE_BAR)
        if top != box.top() and self.can_move():
            box.setTop(top)
            self._place(box)

    def refit(self, height: int) -> None:
        """For the person's own click: the lower edge moves too, if it has to."""
        box, room = self.geometry(), self.room()
        height = min(height, room.height())
        top = max(box.bottom() + 1 - height, room.top())
        self._place(QRect(box.left(), top, box.width(), height))

    def take_keyboard(self) -> None:
        if self._guard:
            self._guard.lift()
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def dismiss(self) -> None:
        """Go within a frame. By then the requests that an answer sets off have left for Kite."""
        for step in (self.hide, self.deleteLater):
            QTimer.singleShot(_LINGER_MS, self, step)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Not a held key, which would go on to decline whatever comes next.
        if event.key() == Qt.Key.Key_Escape and not event.isAutoRepeat():
            self.decline()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.decline()

    def _show_keys(self) -> None:
        self.key_hint.setText(self._keys)

    def _place(self, box: QRect) -> None:
        # Loosened first, so that it moves and resizes in one step, and not downwards and then up.
        self.setMinimumSize(box.size().boundedTo(self.size()))
        self.setMaximumSize(box.size().expandedTo(self.size()))
        self.setGeometry(box)
        self.setFixedSize(box.size())
