"""The parts of a review that are made of labels. Each is redrawn in place by `show_review`."""

import re
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QLabel, QVBoxLayout, QWidget

from kite_desktop.trading.review.review import Line, Review, Section
from kite_desktop.ui.widgets import STRETCH, column, label

_LONG_WORD = re.compile(r"(\S{24})(?=\S)")
_WORDS_ABOVE = 15  # characters, past which a figure is set at the size of text

Text = tuple[str, str, str]  # with its role and its tone


class Labels(QWidget):
    """Lines of text, one under another. A label is made only when there are more than before."""

    def __init__(self, spacing: int) -> None:
        super().__init__()
        self._column = column(spacing=spacing)
        self._labels: list[QLabel] = []
        self.setLayout(self._column)

    def set_texts(self, texts: Iterable[Text]) -> None:
        wanted = [each for each in texts if each[0]]
        for _, role, tone in wanted[len(self._labels) :]:
            self._labels.append(label("", role, tone=tone))
            self._column.addWidget(self._labels[-1])
        for widget, (text, role, tone) in zip(self._labels, wanted, strict=False):
            widget.setText(_breakable(text))
            if (widget.property("role"), widget.property("tone")) != (role, tone):
                widget.setProperty("role", role)
                widget.setProperty("tone", tone)
                widget.style().unpolish(widget)
                widget.style().polish(widget)
                QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))  # for its padding
        for at, widget in enumerate(self._labels):
            widget.setVisible(at < len(wanted))
        self.updateGeometry()  # now, as its new height is asked for before Qt's next pass


class Heading(Labels):
    def __init__(self) -> None:
        super().__init__(spacing=4)

    def show_review(self, review: Review) -> None:
        self.set_texts(
            [
                (review.title, "title", review.tone),
                (review.subject, "", ""),
                ("  ·  ".join(review.terms), "heading", ""),
                ("  ·  ".join(review.flags), "flags", ""),
            ]
        )


class Remarks(Labels):
    """Warnings, what was left out, and notes."""

    def __init__(self) -> None:
        super().__init__(spacing=5)

    def show_review(self, review: Review) -> None:
        left_out = "; ".join(each.rstrip(".") for each in review.left_out)
        self.set_texts(
            [
                *((f"⚠  {text}", "warning", "") for text in review.warnings),
                (left_out and f"Left out ({len(review.left_out)}): {left_out}.", "warning", ""),
                *((text, "muted", "") for text in review.notes),
            ]
        )


class Figures(QWidget):
    """A tile for each figure."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self._columns, self._grid = columns, _new_grid(14, 10)
        self._tiles: list[Labels] = []
        for at in range(columns):
            self._grid.setColumnStretch(at, 1)
        self.setLayout(self._grid)

    def show_review(self, review: Review) -> None:
        figures = review.figures
        for at in range(len(self._tiles), len(figures)):
            self._tiles.append(tile := Labels(spacing=0))
            tile.setMinimumWidth(1)  # so that no figure's length moves the others
            self._grid.addWidget(tile, *divmod(at, self._columns), Qt.AlignmentFlag.AlignTop)
        for tile, line in zip(self._tiles, figures, strict=False):
            role = "figure" if len(line.value) <= _WORDS_ABOVE else "strong"
            value = line.value, role, tone_of(line.text, line.label)
            tile.set_texts([(line.label, "small", ""), value, (line.note or "", "small", "")])
        for at, tile in enumerate(self._tiles):
            tile.setVisible(at < len(figures))
        self.updateGeometry()


def tone_of(amount: str, heading: str) -> str:
    """Red for a loss and green for a gain."""
    if heading == "P&L":
        return {"+": "good", "−": "bad"}.get(amount[:1], "")
    if not amount.startswith(("₹", "Unlimited")):
        return ""
    return "bad" if "loss" in heading.lower() else "good" * bool(re.search("profit|Gain", heading))


def field_list(sections: Iterable[Section]) -> QGridLayout:
    """Labels on the left and their values on the right."""
    grid = _new_grid(16, 6)
    grid.setColumnStretch(1, 1)
    for section in sections:
        if section.title:
            grid.addWidget(label(_breakable(section.title), "section"), grid.rowCount(), 0, 1, 2)
        for line in section.lines:
            at = grid.rowCount()
            grid.addWidget(label(line.label, "muted", wrap=False), at, 0, Qt.AlignmentFlag.AlignTop)
            grid.addLayout(_value(line), at, 1)
    return grid


def details_text(sections: Sequence[Section]) -> str:
    blocks = (
        filter(None, [section.title, *(f"{line.label}\t{line}" for line in section.lines)])
        for section in sections
    )
    return "\n\n".join(map("\n".join, blocks))


def _value(line: Line) -> QVBoxLayout:
    value = label(_breakable(line.value), "strong" if line.was is None else "changed")
    value.setAccessibleName(f"{line.label}: {line}")
    note = [label(_breakable(line.note), "small")] if line.note else []
    return column(value, *note, STRETCH, spacing=0)


def _new_grid(across: int, down: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(across)
    grid.setVerticalSpacing(down)
    return grid


def _breakable(text: str) -> str:
    # A label breaks only between words, so one long word could push the rest out of sight.
    return _LONG_WORD.sub("\\1\N{ZERO WIDTH SPACE}", text)
