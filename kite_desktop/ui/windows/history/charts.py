"""The page's two drawings: net P&L by month, and the days that are covered."""

from collections.abc import Mapping, Sequence
from datetime import date

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kite_desktop.finance.rupees import signed_rupees
from kite_desktop.history.coverage import Days
from kite_desktop.history.tax import Year, add_months
from kite_desktop.ui.theme import colours

_UNITS = ((10**7, "Cr"), (10**5, "L"), (10**3, "k"))
_CENTRED = Qt.AlignmentFlag.AlignCenter


class MonthChart(QWidget):
    """A bar for each month of a financial year. A month with no figure has none, not a zero."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Net P&L by month")
        self.setFixedHeight(self.fontMetrics().height() * 11)
        self._months: list[tuple[date, float | None]] = []

    def show_year(self, year: Year, net_by_month: Mapping[str, float]) -> None:
        starts = (add_months(year.first_day, number) for number in range(12))
        self._months = [(day, net_by_month.get(f"{day:%Y-%m}")) for day in starts]
        known = [f"{day:%B}: {signed_rupees(net)}" for day, net in self._months if net is not None]
        self.setAccessibleDescription(". ".join(known))
        self.setToolTip("\n".join(known))
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme, line = colours(), self.fontMetrics().height()
        amounts = [0.0, *(net for _, net in self._months if net is not None)]
        scale = (self.height() - 3.4 * line) / (max(amounts) - min(amounts) or 1)
        zero = 1.1 * line + (max(amounts) * scale if any(amounts) else self.height() / 3)
        width = self.width() / 12
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() * (0.9 if width > 3.2 * line else 0.75))
            painter.setFont(font)
            painter.setPen(QColor(theme.line))
            painter.drawLine(QLineF(0, zero, self.width(), zero))
            for position, (day, net) in enumerate(self._months):
                left = position * width
                painter.setPen(QColor(theme.muted))
                painter.drawText(
                    QRectF(left, self.height() - line, width, line), _CENTRED, f"{day:%b}"
                )
                if net is None:
                    continue
                height = max(abs(net) * scale, 1.5)
                bar = QRectF(left + width * 0.2, zero - height * (net > 0), width * 0.6, height)
                painter.fillRect(bar, QColor(theme.good if net > 0 else theme.bad))
                painter.setPen(QColor(theme.text))
                top = bar.top() - line if net > 0 else bar.bottom()
                painter.drawText(QRectF(left - 4, top, width + 8, line), _CENTRED, _briefly(net))


class CoverageBar(QWidget):
    """One segment's days, filled where they are covered. The text beside it says the same."""

    def __init__(self, whole: Days, covered: Sequence[Days]) -> None:
        super().__init__()
        self.setFixedHeight(12)
        self.setAccessibleName(f"Covered: {', '.join(map(str, covered)) or 'nothing'}")
        self._whole, self._covered = whole, covered

    def paintEvent(self, _event: QPaintEvent) -> None:
        first, last = self._whole
        per_day = self.width() / ((last - first).days + 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().line))
            painter.drawRoundedRect(self.rect(), 3, 3)
            painter.setBrush(QColor(colours().accent))
            for span in self._covered:
                width = max(((span.last - span.first).days + 1) * per_day, 2)
                left = min((span.first - first).days * per_day, self.width() - width)
                painter.drawRoundedRect(QRectF(left, 0, width, self.height()), 3, 3)


def _briefly(amount: float) -> str:
    """In two or three digits: "+1.2L", "−45k"."""
    size, unit = next((it for it in _UNITS if abs(amount) >= it[0]), (1, ""))
    value = abs(amount) / size
    return f"{'−' if amount < 0 else '+'}{value:.{1 if unit and value < 9.95 else 0}f}{unit}"
