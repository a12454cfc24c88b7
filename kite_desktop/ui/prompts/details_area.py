"""A review's details, which say so when some of them are out of sight."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from kite_desktop.ui.widgets import column, label, scrolling


class DetailsArea(QWidget):
    scrolled = Signal()

    def __init__(self, content: QWidget, gap: int) -> None:
        super().__init__()
        self._gap = gap
        self._end_was_reached = False
        area = scrolling(content, "Details")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pointer = label(role="changed", wrap=False)
        self._pointer.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(area, self._pointer, spacing=gap))
        self._pointer.hide()
        self._bar = area.verticalScrollBar()
        self._bar.rangeChanged.connect(self._point_to_the_rest)
        self._bar.valueChanged.connect(self._point_to_the_rest)

    @property
    def has_been_seen(self) -> bool:
        return self._pointer.isHidden() or self._end_was_reached

    def _point_to_the_rest(self) -> None:
        position, end = self._bar.value(), self._bar.maximum()
        own_room = 0 if self._pointer.isHidden() else self._pointer.sizeHint().height() + self._gap
        self._pointer.setVisible(end > own_room)
        self._pointer.setText("↓  Scroll down for the rest" if position < end else " ")
        self._end_was_reached |= 0 < position == end
        self.scrolled.emit()
