"""A menu that is described as a list of items, and can change while it is open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from kite_desktop.base.text import plain

_LONGEST_TEXT = 70

# For panels where Qt draws the menu. Elsewhere the desktop does, in its own style.
_STYLE = """
    QMenu { background: palette(base); border: 1px solid rgba(128, 128, 128, 90); padding: 5px; }
    QMenu::item { padding: 5px 28px 5px 12px; border-radius: 5px; }
    QMenu::item:selected { background: palette(highlight); color: palette(highlighted-text); }
    QMenu::separator { height: 1px; margin: 5px 8px; background: rgba(128, 128, 128, 60); }
"""


@dataclass(frozen=True)
class Item:
    """One row of a menu.

    With no text it is a separator. With nothing to run or to open, it is a caption.
    """

    key: str  # the same key is the same row, however its text changes
    text: str = ""
    run: Callable[[], object] | None = None
    letter: str = ""  # that chooses it from the keyboard
    children: Sequence["Item"] | None = None


class Menu(QMenu):
    """A menu that shows a list of items."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._rows: dict[str, _Row] = {}
        self.setStyleSheet(_STYLE)

    def show_items(self, items: Sequence[Item]) -> None:
        """Show these items.

        Rows that stay are kept, so that the highlight and an open submenu stay too.
        """
        if self.isVisible():
            items = self._in_place(items)
        for key in self._rows.keys() - {item.key for item in items}:
            gone = self._rows.pop(key)
            self.removeAction(gone)
            gone.discard()
        for position, item in enumerate(items):
            if item.key not in self._rows:
                self._rows[item.key] = _Row(self, item)
            row, present = self._rows[item.key], self.actions()
            row.show_item(item)
            if position == len(present):
                self.addAction(row)
            elif present[position] is not row:
                self.insertAction(present[position], row)

    def _in_place(self, items: Sequence[Item]) -> list[Item]:
        """The items, with no row added or removed: that would put another under a coming click."""
        latest = {item.key: item for item in items}
        shown = (cast(_Row, row).item for row in self.actions())
        return [latest.get(it.key) or Item(it.key, it.text) for it in shown]


class _Row(QAction):
    def __init__(self, menu: Menu, item: Item) -> None:
        super().__init__(menu)
        self.item = item
        self._submenu = None if item.children is None else Menu(menu)
        if self._submenu:
            self.setMenu(self._submenu)
        self.setSeparator(not item.text)
        self.setMenuRole(QAction.MenuRole.NoRole)  # macOS would move rows that it recognises
        self.triggered.connect(self._run)

    def show_item(self, item: Item) -> None:
        self.item = item
        text = plain(item.text, _LONGEST_TEXT).replace("&", "&&")
        self.setText(text.replace(item.letter, f"&{item.letter}", 1) if item.letter else text)
        self.setEnabled(bool(item.run or item.children))
        if self._submenu:
            self._submenu.show_items(item.children or ())

    def discard(self) -> None:
        if self._submenu:
            self._submenu.hide()
            self._submenu.deleteLater()
        self.deleteLater()

    def _run(self) -> None:
        if self.item.run:
            self.item.run()
