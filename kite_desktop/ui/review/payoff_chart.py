"""Profit and loss at expiry against the underlying's price."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from kite_desktop.finance.rupees import grouped
from kite_desktop.trading.review.review import Chart, Review
from kite_desktop.ui.theme import colours

_HEIGHT = 140


class PayoffChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Payoff at expiry")
        self._chart: Chart | None = None

    def show_review(self, review: Review) -> None:
        self._chart = review.chart
        self.setVisible(review.chart is not None)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(2 * _HEIGHT, _HEIGHT)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (self._chart and self._chart.after):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
            self._draw(painter, self._chart)

    def _draw(self, painter: QPainter, chart: Chart) -> None:
        theme, text_height = colours(), painter.fontMetrics().height()
        plot = QRectF(self.rect()).adjusted(0, 2 * text_height + 6, 0, -text_height - 5)
        first, last = chart.after[0][0], chart.after[-1][0]
        pnls = [0, *(pnl for _, pnl in chart.after + chart.before)]
        low, high = min(pnls), max(pnls)

        def at(price: float, pnl: float) -> QPointF:
            across = (price - first) / (last - first)
            up = (pnl - low) / (high - low) if high > low else 0.5
            return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

        def centred(text: str, price: float) -> tuple[float, int]:
            width = painter.fontMetrics().horizontalAdvance(text)
            return min(max(at(price, 0).x() - width / 2, 0), self.width() - width), width

        line = [at(*point) for point in chart.after]
        start, end = at(first, 0), at(last, 0)
        above = QRectF(0, 0, self.width(), start.y())
        below = QRectF(0, start.y(), self.width(), self.height())
        for half, colour in ((above, theme.good), (below, theme.bad)):
            wash = QColor(colour)
            wash.setAlphaF(0.18)
            painter.setClipRect(half)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(wash)
            painter.drawPolygon(QPolygonF([start, *line, end]))
            painter.setPen(QPen(QColor(colour), 2))
            painter.drawPolyline(QPolygonF(line))
        painter.setClipping(False)
        painter.setPen(QPen(QColor(theme.muted), 1.5, Qt.PenStyle.DashLine))
        painter.drawPolyline(QPolygonF([at(*point) for point in chart.before]))
        painter.setPen(QPen(QColor(theme.muted), 1))
        painter.drawLine(start, end)
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, chart.caption)
        if chart.before:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight, "dashed: before")

        free_from = 0.0
        for strike in chart.strikes:
            left, width = centred(text := grouped(strike), strike)
            if left >= free_from:
                painter.drawText(QPointF(left, self.height() - 3), text)
                free_from = left + width + 6

        if spot := chart.spot:
            painter.setPen(QPen(QColor(theme.accent), 1))
            across = at(spot, 0).x()
            painter.drawLine(QPointF(across, plot.top() - 3), QPointF(across, plot.bottom()))
            text = f"Spot {grouped(round(spot, 2))}"
            painter.drawText(QPointF(centred(text, spot)[0], plot.top() - 6), text)
