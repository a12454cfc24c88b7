"""A review's table of steps. It is painted, as a hundred steps would be hundreds of labels.

Nothing in it is ever cut short: what doesn't fit beside a contract goes on lines beneath it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from kite_desktop.trading.review.review import Group, Review, Row
from kite_desktop.ui.review.parts import tone_of
from kite_desktop.ui.theme import colours

_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
_WRAPPED = int(Qt.AlignmentFlag.AlignLeft) | int(Qt.TextFlag.TextWordWrap)
_GAP = 16
_PADDING = 9
_FIGURES = ("quantity", "price", "amount", "pnl")


class _Cell(NamedTuple):
    text: str
    font: str
    colour: str  # its name in the theme
    left: int
    right: int
    top: int = 0  # within its band
    height: int = 0  # if it wraps
    flags: int = _LEFT


class _Band(NamedTuple):
    """A row, a group's heading or its subtotal."""

    height: int
    cells: list[_Cell]
    is_ruled: bool = False


class StepTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Steps")
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self._groups: tuple[Group, ...] = ()
        self._laid_out: dict[int, list[_Band]] = {}  # by width
        self._widths: dict[tuple[str, str], int] = {}
        self._columns: dict[str, int] = {}  # they only widen, so that a tick moves nothing
        self._fonts = {name: self.font() for name in ("plain", "strong", "small", "heading")}
        for name in ("strong", "heading"):
            self._fonts[name].setWeight(QFont.Weight.DemiBold)
        for name in ("small", "heading"):
            self._fonts[name].setPointSizeF(self.font().pointSizeF() * 0.9)
        self._metrics = {name: QFontMetrics(font) for name, font in self._fonts.items()}
        self._line = self._metrics["plain"].height() + _PADDING

    def show_review(self, review: Review) -> None:
        if review.table == self._groups:
            return
        self._groups, self._laid_out = review.table, {}
        rows = [row for group in review.table for row in group.rows]
        for name in ("verb", *_FIGURES):
            texts = {getattr(row, name) for row in rows} - {""}
            widest = sorted(texts, key=len)[-3:]
            if texts and name != "verb":
                widest += [it for group in review.table for it in _headings(group, name)]
            width = max((self._width(it, "strong") + _GAP for it in widest), default=0)
            self._columns[name] = max(self._columns.get(name, 0), width)
        lines = (line for group in review.table for line in group.as_lines())
        self.setAccessibleDescription("\n".join(lines))
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return sum(band.height for band in self._bands(width))

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, top, seen = colours(), 0, event.rect()
        with QPainter(self) as painter:
            for band in self._bands(self.width()):
                if top + band.height >= seen.top() and top <= seen.bottom():
                    if band.is_ruled:
                        painter.fillRect(0, top, self.width(), 1, QColor(theme.line))
                    for it in band.cells:
                        painter.setFont(self._fonts[it.font])
                        painter.setPen(QColor(getattr(theme, it.colour)))
                        size = it.right - it.left, it.height or self._line
                        painter.drawText(QRect(it.left, top + it.top, *size), it.flags, it.text)
                top += band.height

    def _bands(self, width: int) -> list[_Band]:
        if width not in self._laid_out:
            self._laid_out[width] = list(self._lay_out(width))
        return self._laid_out[width]

    def _lay_out(self, width: int) -> Iterator[_Band]:
        edges, right = {}, width - _PADDING // 2  # clear of a scroll bar
        for name in reversed(_FIGURES):
            edges[name], right = right, right - self._columns.get(name, 0)
        edges["contract"] = right
        count = max((row.step for group in self._groups for row in group.rows), default=0)
        indent = self._width("0" * len(str(count)), "small") + _GAP * 2 // 3
        for at, group in enumerate(self._groups):
            top = _PADDING if at else 0
            cells = [_Cell(group.title, "heading", "text", 0, width, top)]
            for name in _FIGURES:
                if any(getattr(row, name) for row in group.rows):
                    text = _headings(group, name)[0]
                    cells.append(_Cell(text, "small", "muted", 0, edges[name], top, 0, _RIGHT))
            yield _Band(self._line + top, cells)
            yield from (self._row(row, group, indent, edges) for row in group.rows)
            if group.subtotal:
                caption = _Cell("Subtotal", "small", "muted", 0, edges["price"], flags=_RIGHT)
                amount = _Cell(group.subtotal, "strong", "text", 0, edges["amount"], flags=_RIGHT)
                yield _Band(self._line, [caption, amount], is_ruled=True)

    def _row(self, row: Row, group: Group, indent: int, edges: dict[str, int]) -> _Band:
        start, end, width = (
            indent + self._columns["verb"] - _GAP // 2,
            edges["contract"],
            edges["pnl"],
        )
        side = {"buy": "accent", "sell": "sell"}.get(row.tone, "text")
        amount = tone_of(row.amount, group.amount_heading) or "text"
        cells = [
            _Cell(str(row.step or ""), "small", "muted", 0, indent),
            _Cell(row.verb, "strong", side, indent, start),
            _Cell(row.quantity, "plain", "text", 0, edges["quantity"], flags=_RIGHT),
            _Cell(row.price, "plain", "text", 0, edges["price"], flags=_RIGHT),
            _Cell(row.amount, "plain", amount, 0, edges["amount"], flags=_RIGHT),
            _Cell(row.pnl, "plain", tone_of(row.pnl, "P&L") or "text", 0, width, flags=_RIGHT),
        ]
        left, height = start, self._line
        end = end if row.quantity or row.price else width
        for text, font, colour in (
            (row.contract, "strong", "text"),
            (row.flags, "heading", "caution"),
            (row.note, "small", "muted"),
        ):
            needed = self._width(text, font) if text else 0
            if text and height == self._line and left + needed <= end:
                cells.append(_Cell(text, font, colour, left, end))
                left += needed + _GAP // 2
            elif text:
                tall = self._metrics[font].height()
                if start + needed > width:
                    room = QRect(start, 0, width - start, 0)
                    tall = self._metrics[font].boundingRect(room, _WRAPPED, text).height()
                top = height - _PADDING // 2
                cells.append(_Cell(text, font, colour, start, width, top, tall, _WRAPPED))
                height += tall
        return _Band(height, cells, is_ruled=True)

    def _width(self, text: str, font: str) -> int:
        if (text, font) not in self._widths:
            self._widths[text, font] = self._metrics[font].horizontalAdvance(text) + 1
        return self._widths[text, font]


def _headings(group: Group, column: str) -> list[str]:
    """What a group puts in a column besides its rows: its heading first."""
    return {
        "quantity": ["Quantity"],
        "price": [group.price_heading],
        "amount": [group.amount_heading, group.subtotal],
        "pnl": ["P&L"],
    }[column]
