"""The dialog's table of steps, which says so when some of them are out of sight."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from kite_desktop.trading.review.review import Review
from kite_desktop.ui.review.step_table import StepTable
from kite_desktop.ui.widgets import column, label, scrolling

_MARGINS = (14, 6, 14, 6)
_BORDER = 2


class StepsArea(QFrame):
    scrolled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._end_was_reached = False
        self.table = StepTable()
        area = scrolling(self.table, "Steps")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pointer = label(role="changed", wrap=False)
        self._pointer.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(layout := column(area, self._pointer, spacing=0))
        layout.setContentsMargins(*_MARGINS)
        self._pointer.hide()
        self._bar = area.verticalScrollBar()
        self._bar.rangeChanged.connect(self._point_to_the_rest)
        self._bar.valueChanged.connect(self._point_to_the_rest)

    @property
    def has_been_seen(self) -> bool:
        return self._pointer.isHidden() or self._end_was_reached

    def remember_if_seen(self) -> None:
        self._end_was_reached = self.has_been_seen

    def show_review(self, review: Review) -> None:
        self.table.show_review(review)

    def height_for(self, width: int) -> int:
        """With no scrolling."""
        left, top, right, bottom = _MARGINS
        return self.table.heightForWidth(width - left - right - _BORDER) + top + bottom + _BORDER

    def _point_to_the_rest(self) -> None:
        position, end = self._bar.value(), self._bar.maximum()
        own_room = 0 if self._pointer.isHidden() else self._pointer.sizeHint().height()
        self._pointer.setVisible(end > own_room)
        self._end_was_reached |= 0 < position == end
        text = "More steps" if self._end_was_reached else "Scroll to the last step to approve"
        self._pointer.setText(f"↓  {text}" if position < end else " ")
        self.scrolled.emit()
