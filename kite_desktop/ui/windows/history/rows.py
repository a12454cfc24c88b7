"""A column of widgets that is emptied and filled again."""

from collections.abc import Callable

from PySide6.QtWidgets import QLayout, QWidget

from kite_desktop.ui.widgets import column, panel
from kite_desktop.ui.windows.controls import action, beside
from kite_desktop.ui.windows.status_line import discard


class Rows(QWidget):
    """It is hidden while it is empty."""

    def __init__(self, spacing: int = 4) -> None:
        super().__init__()
        self._column = column(spacing=spacing)
        self._rows: list[QWidget] = []
        self.setLayout(self._column)
        self.hide()

    def add(self, row: QWidget | QLayout) -> None:
        self._rows.append(panel(row) if isinstance(row, QLayout) else row)
        self._column.addWidget(self._rows[-1])
        self.show()

    def clear(self) -> None:
        if self.isAncestorOf(self.window().focusWidget()):
            self.setFocus()  # or a neighbouring button would get it, and a second press
        while self._rows:
            self._column.removeWidget(row := self._rows.pop())
            discard(row)
        self.hide()


class ActionRow(QWidget):
    """A line of text, with one button that acts on it."""

    def __init__(
        self, text: QWidget | QLayout, verb: str, name: str, act: Callable[[], object]
    ) -> None:
        super().__init__()
        self._act = act
        self.setLayout(beside(text, action(verb, self._on_click, "quiet", name=f"{verb} {name}")))

    def _on_click(self) -> None:
        self._act()
