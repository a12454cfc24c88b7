"""The few kinds of widget that every window is made of."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

Box = TypeVar("Box", bound=QBoxLayout)

STRETCH = None  # in a row or a column: the spare room goes here
Part = QWidget | QLayout | None


def label(text: str = "", role: str = "", *, tone: str = "", wrap: bool = True) -> QLabel:
    """Every label comes from here. Left to guess, Qt would render outside text as HTML."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    widget.setProperty("tone", tone)
    return widget


def button(
    text: str, on_click: Callable[[], object], role: str = "", tone: str = ""
) -> QPushButton:
    """Pass a bound method: a lambda that holds Qt objects can crash PySide at exit."""
    widget = QPushButton(text.replace("&", "&&"))
    widget.setAutoDefault(False)
    widget.setProperty("role", role)
    widget.setProperty("tone", tone)
    widget.clicked.connect(on_click)
    return widget


def row(*parts: Part, spacing: int = 8) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing)


def column(*parts: Part, spacing: int = 8) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing)


def panel(layout: QLayout, role: str = "", margins: tuple[int, int] = (0, 0)) -> QFrame:
    """`margins` are horizontal and vertical."""
    widget = QFrame()
    widget.setProperty("role", role)
    layout.setContentsMargins(*margins, *margins)
    widget.setLayout(layout)
    return widget


def card(*parts: Part, spacing: int = 8) -> QFrame:
    return panel(column(*parts, spacing=spacing), "card", (14, 12))


def scrolling(content: QWidget, name: str) -> QScrollArea:
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def keep_room_when_hidden(widget: QWidget) -> None:
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def _fill(box: Box, parts: tuple[Part, ...], spacing: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            box.addWidget(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addStretch(1)
    return box
