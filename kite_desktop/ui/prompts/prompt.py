"""A window that appears unbidden, while the person may be typing somewhere else."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QCursor, QGuiApplication, QKeyEvent, QScreen
from PySide6.QtWidgets import QWidget


class Prompt(QWidget):
    """On top, without the keyboard. Not a QDialog, where Enter would press a button."""

    def __init__(self, title: str) -> None:
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle(title)

    def decline(self) -> None:
        raise NotImplementedError

    def present(self, width: int, height: int) -> None:
        room = _current_screen().availableGeometry()
        self.setFixedSize(min(width, room.width()), min(height, int(room.height() * 0.9)))
        self.move(room.center() - self.rect().center())
        self.show()
        self.raise_()

    def take_keyboard(self) -> None:
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def dismiss(self) -> None:
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Not a held key, which would go on to decline whatever comes next.
        if event.key() == Qt.Key.Key_Escape and not event.isAutoRepeat():
            self.decline()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.decline()


def _current_screen() -> QScreen:
    return QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
