"""A card of rows with buttons. It shows a page at a time, so a long list costs no more."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from kite_desktop.base.slices import in_slices
from kite_desktop.base.text import plain
from kite_desktop.finance.rupees import grouped
from kite_desktop.ui.widgets import STRETCH, Part, column, keep_room_when_hidden, label, row
from kite_desktop.ui.windows.controls import action, group, restyle, reveal, section

T = TypeVar("T")

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Cell(NamedTuple):
    text: str
    note: str = ""  # the smaller line under it
    tone: str = ""


class Line(NamedTuple):
    name: str  # tells its buttons from the other rows'
    cells: Sequence[Cell]
    without: tuple[str, ...] = ()  # the buttons that don't apply to it


class Table(QWidget, Generic[T]):
    def __init__(
        self,
        title: str,
        headings: Sequence[str],
        describe: Callable[[T], Line],
        buttons: Mapping[str, Callable[[T], None]],
        tools: Sequence[Part],
        on_turn: Callable[[], None],
        page_size: int = 10,
    ) -> None:
        """`on_turn` is called when another page is wanted, and should lead to `show_items`."""
        super().__init__()
        self._describe, self._buttons, self._on_turn = describe, buttons, on_turn
        self._page_size, self._start = page_size, 0
        self._rows: list[_Row[T]] = []
        self._summary, self._range = label(role="muted"), label(role="small", wrap=False)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(8)
        self._grid.setColumnStretch(0, 1)
        for place, heading in enumerate(headings):
            self._grid.addWidget(_text(place, "section", heading), 0, place)
        self._body = group(self._grid)
        name = title.lower()
        self._back = action("Previous", self._turn_back, "quiet", name=f"Previous {name}")
        self._on = action("Next", self._turn_on, "quiet", name=f"Next {name}")
        self._pager = group(row(STRETCH, self._range, self._back, self._on))
        top = row(column(label(title, "heading"), self._summary, spacing=0), *tools)
        top.setStretch(0, 1)
        self.setLayout(column(section(top, self._body, self._pager)))
        for part in (self, self._body, self._pager):
            part.hide()

    async def show_items(self, items: Sequence[T], summary: str) -> None:
        size = self._page_size
        self._start = min(self._start, max(len(items) - 1, 0) // size * size)
        page = items[self._start : self._start + size]
        self._summary.setText(summary)
        self.show()
        self._range.setText(f"{self._start + 1}–{self._start + len(page)} of {grouped(len(items))}")
        self._back.setEnabled(self._start > 0)
        self._on.setEnabled(self._start + size < len(items))
        for spare in self._rows[len(page) :]:
            spare.clear()
        async for place, item in in_slices(enumerate(page)):
            line = self._describe(item)
            if place == len(self._rows):
                self._rows.append(_Row(self._grid, place + 1, len(line.cells), self._buttons))
            self._rows[place].show(item, line)
        await asyncio.sleep(0)
        # Only now, since each row that is added in sight lays out and paints the whole page.
        self._pager.setVisible(len(items) > size)
        await reveal(self._body, bool(page))

    def turn_to_start(self) -> None:
        self._start = 0

    def _turn_back(self) -> None:
        self._start = max(self._start - self._page_size, 0)
        self._on_turn()

    def _turn_on(self) -> None:
        self._start += self._page_size
        self._on_turn()


class _Row(Generic[T]):
    """Its widgets are kept, and given whichever item is now in its place."""

    def __init__(
        self, grid: QGridLayout, place: int, width: int, buttons: Mapping[str, Callable[[T], None]]
    ) -> None:
        self._grid = grid
        self._labels = [
            (_text(at, "" if at else "strong"), _text(at, "small")) for at in range(width)
        ]
        self._presses = {text: _Press(handler) for text, handler in buttons.items()}
        self._buttons = {text: action(text, it.run, "row") for text, it in self._presses.items()}
        self._parts = [group(*pair, spacing=0) for pair in self._labels]
        self._parts.append(group(row(*self._buttons.values(), spacing=6)))
        for button in self._buttons.values():
            keep_room_when_hidden(button)
        for at, part in enumerate(self._parts):
            grid.addWidget(part, place, at, Qt.AlignmentFlag.AlignVCenter)
        self.clear()

    def show(self, item: T, line: Line) -> None:
        for (main, note), cell in zip(self._labels, line.cells, strict=True):
            main.setText(plain(cell.text, 60))
            note.setText(plain(cell.note, 60))
            restyle(main, tone=cell.tone)
        for text, button in self._buttons.items():
            self._presses[text].item = item
            button.setAccessibleName(f"{text} {plain(line.name, 100)}")
            button.setVisible(text not in line.without)
        if self._parts[0].isHidden():
            self._grid.setEnabled(False)  # or each part would lay the page out again
            for part in self._parts:
                part.show()
                part.sizeHint()  # styles and measures it now, rather than with all the other rows
            self._grid.setEnabled(True)

    def clear(self) -> None:
        for part in self._parts:
            part.hide()


class _Press(Generic[T]):
    item: T

    def __init__(self, handler: Callable[[T], None]) -> None:
        self._handler = handler

    def run(self) -> None:
        self._handler(self.item)


def _text(place: int, role: str, text: str = "") -> QLabel:
    """The first column gives way when the window is narrow. The others are figures."""
    widget = label(text, role, wrap=not place)
    if place:
        widget.setAlignment(_RIGHT)
    else:
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget
