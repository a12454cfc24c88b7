"""A review on screen: in the approval dialog, and again in Activity."""

import re
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QVBoxLayout, QWidget

from kite_desktop.trading.review.review import Line, Review, Section
from kite_desktop.ui.widgets import STRETCH, card, column, label

_LONG_WORD = re.compile(r"(\S{24})(?=\S)")


def heading(review: Review) -> QVBoxLayout:
    title = _wrapping(review.headline, "title", review.tone)
    title.setObjectName("headline")
    return column(title, _wrapping(review.subject), spacing=2)


def terms_card(sections: Iterable[Section]) -> QFrame:
    return card(_grid(sections), STRETCH)


def context_lines(lines: tuple[Line, ...]) -> QWidget:
    holder = QWidget()
    holder.setLayout(_grid([Section("", lines)]))
    return holder


def warning_labels(warnings: Iterable[str]) -> QWidget:
    holder = QWidget()
    holder.setLayout(column(*(_wrapping(f"⚠  {text}", "warning") for text in warnings), spacing=4))
    return holder


def _grid(sections: Iterable[Section]) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    position = 0
    for section in sections:
        if section.title:
            title = _wrapping(section.title, "section")
            title.setContentsMargins(0, 8 if position else 0, 0, 0)
            title.setIndent(0)
            grid.addWidget(title, position, 0, 1, 2)
            position += 1
        for line in section.lines:
            name = label(line.label, "muted", wrap=False)
            grid.addWidget(name, position, 0, Qt.AlignmentFlag.AlignTop)
            grid.addLayout(_value(line), position, 1)
            position += 1
    return grid


def _value(line: Line) -> QVBoxLayout:
    is_change = line.was is not None
    text = f"{line.was}  →  {line.text}" if is_change else line.text
    value = _wrapping(text, "changed" if is_change else "strong")
    value.setAccessibleName(f"{line.label}: {line}")
    return column(value, *[_wrapping(line.note, "small")] if line.note else [], spacing=0)


def _wrapping(text: str, role: str = "", tone: str = "") -> QLabel:
    # A label breaks only between words, so one long word could push the rest out of sight.
    return label(_LONG_WORD.sub("\\1\N{ZERO WIDTH SPACE}", text), role, tone=tone)
