"""The tray's kite. Each state has a shape of its own, since a panel may show only the outline."""

import functools
import sys
from enum import Enum

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap, QPolygonF

_SIZES = (16, 20, 22, 24, 32, 44, 48, 64)


class State(Enum):
    """What the icon shows."""

    LOGGED_OUT = "logged out"
    LOGGED_IN = "logged in"
    WAITING = "approvals waiting"
    PAUSED = "paused"
    EXITS_ONLY = "exits only"


# No desktop says what colour its panel is, so these are mid-tones that show on light and dark.
_COLOURS = {
    State.LOGGED_OUT: "#838b9a",
    State.LOGGED_IN: "#3d80ff",
    State.WAITING: "#e06c00",
    State.PAUSED: "#838b9a",
    State.EXITS_ONLY: "#e5484d",
}


def icon(state: State) -> QIcon:
    result = QIcon()
    for size in _SIZES:
        result.addPixmap(drawing(state, size))
    result.setIsMask(sys.platform == "darwin")
    return result


def drawing(state: State, size: int) -> QPixmap:
    """The icon at one size, on a grid of 16, with upright edges moved to whole pixels."""
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    colour, shape = QColor(_COLOURS[state]), functools.partial(_polygon, size)
    top, right, bottom, left = (8, 0), (15, 7), (8, 14), (1, 7)
    sail, tail = shape(top, right, bottom, left), shape((8, 12.4), (10.8, 16), (5.2, 16))

    painter = QPainter(pixmap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(sail, colour)
    # In this mode, painting erases.
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
    fully, partly = QColor(0, 0, 0), QColor(0, 0, 0, 95)
    match state:
        case State.LOGGED_OUT:
            painter.fillPath(shape((8, 2.2), (12.8, 7), (8, 11.8), (3.2, 7)), fully)
        case State.LOGGED_IN:
            spar = _whole(size, 7) * 16 / size
            painter.fillPath(shape((8, 0), (16, 0), (16, spar), (8, spar)), partly)
            painter.fillPath(shape((0, spar), (8, spar), (8, 16), (0, 16)), partly)
        case State.WAITING:
            half = size // 16
            stem = _bar(size, -half, half, 3, 8)
            painter.fillRect(stem, fully)
            painter.fillRect(stem.x(), stem.bottom() + 1 + half, 2 * half, 2 * half, fully)
        case State.EXITS_ONLY:  # the bar of a no-entry sign
            reach = _whole(size, 4.6)
            painter.fillRect(_bar(size, -reach, reach, 6, 8), fully)
        case State.PAUSED:
            near = size // 16
            far = near + _whole(size, 2)
            for start, end in ((-far, -near), (near, far)):
                painter.fillRect(_bar(size, start, end, 4.6, 9.4), fully)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
    painter.fillPath(tail, colour)
    painter.end()
    return pixmap


def _polygon(size: int, *points: tuple[float, float]) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(x, y) * (size / 16) for x, y in points]))
    return path


def _bar(size: int, left: int, right: int, top: float, bottom: float) -> QRect:
    """An upright bar. `left` and `right` are pixels from the middle, the others on the grid."""
    y = _whole(size, top)
    return QRect(size // 2 + left, y, right - left, _whole(size, bottom) - y)


def _whole(size: int, units: float) -> int:
    return round(units * size / 16)
