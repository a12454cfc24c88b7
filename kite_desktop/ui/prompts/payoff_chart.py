"""Profit and loss at expiry against the underlying's price."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from kite_desktop.finance.payoff import Payoff
from kite_desktop.finance.rupees import grouped
from kite_desktop.ui.theme import colours

_HEIGHT = 124


class PayoffChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_HEIGHT)
        self.setAccessibleName("Payoff at expiry")
        self._payoff: Payoff | None = None

    def set_payoff(self, payoff: Payoff | None) -> None:
        self._payoff = payoff
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self._payoff:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
            self._draw(painter, self._payoff)

    def _draw(self, painter: QPainter, payoff: Payoff) -> None:
        theme, text_height = colours(), painter.fontMetrics().height()
        plot = QRectF(self.rect()).adjusted(0, text_height + 4, 0, -text_height - 4)
        prices = [float(point.price) for point in payoff.points]
        pnls = [float(point.pnl) for point in payoff.points]
        low, high = min(*pnls, 0), max(*pnls, 0)

        def at(price: float, pnl: float) -> QPointF:
            across = (price - prices[0]) / (prices[-1] - prices[0])
            up = (pnl - low) / (high - low) if high > low else 0.5
            return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

        line = list(map(at, prices, pnls))
        start, end = at(prices[0], 0), at(prices[-1], 0)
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
        painter.setPen(QPen(QColor(theme.muted), 1))
        painter.drawLine(start, end)
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignTop, "Payoff at expiry, before charges")

        free_from = 0.0
        for point in payoff.points[1:-1]:
            text = grouped(point.price)
            width = painter.fontMetrics().horizontalAdvance(text)
            left = min(at(float(point.price), 0).x() - width / 2, self.width() - width)
            if left >= free_from:
                painter.drawText(QPointF(left, self.height() - 3), text)
                free_from = left + width + 6
