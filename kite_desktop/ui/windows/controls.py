"""Controls for forms. Each has an accessible name and works by keyboard."""

import asyncio
from collections.abc import Callable, Iterator

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from kite_desktop.ui.widgets import Part, button, column, label, panel, row

_INDICATOR_WIDTH = 31  # of a check box, up to where its text starts


def action(
    text: str, on_click: Callable[[], object], role: str = "", *, tone: str = "", name: str = ""
) -> QPushButton:
    """A button that Enter presses too. `name` tells it from others with the same text."""
    widget = button(text, on_click, role, tone)
    widget.setAutoDefault(True)
    widget.setAccessibleName(name)
    return widget


def field(
    name: str, on_enter: Callable[[], object], placeholder: str = "", *, is_secret: bool = False
) -> QLineEdit:
    widget = QLineEdit()
    widget.setAccessibleName(name)
    widget.setPlaceholderText(placeholder)
    widget.returnPressed.connect(on_enter)
    if is_secret:
        widget.setEchoMode(QLineEdit.EchoMode.Password)
    return widget


def check_box(text: str, on_click: Callable[[], object]) -> QCheckBox:
    widget = QCheckBox(text)
    widget.clicked.connect(on_click)
    return widget


def radio(text: str, on_click: Callable[[], object]) -> QRadioButton:
    """A radio button. Those in one `group` or card exclude each other."""
    widget = QRadioButton(text)
    widget.clicked.connect(on_click)
    return widget


def labelled(control: QWidget, *neighbours: Part) -> QVBoxLayout:
    return column(
        label(control.accessibleName(), "strong", wrap=False), row(control, *neighbours), spacing=4
    )


def explained(control: QAbstractButton, explanation: str) -> QVBoxLayout:
    control.setAccessibleDescription(explanation)
    note = label(explanation, "muted")
    note.setContentsMargins(_INDICATOR_WIDTH, 0, 0, 0)
    layout = column(control, note, spacing=0)
    layout.setAlignment(control, Qt.AlignmentFlag.AlignLeft)
    return layout


def beside(text: Part, *controls: QWidget) -> QHBoxLayout:
    """Text that takes the spare room, with controls on its right."""
    layout = row(text, *controls)
    layout.setStretch(0, 1)
    for control in controls:
        layout.setAlignment(control, Qt.AlignmentFlag.AlignVCenter)
    return layout


def group(*parts: Part, spacing: int = 8) -> QFrame:
    return panel(column(*parts, spacing=spacing))


def section(*parts: Part, role: str = "card", spacing: int = 10) -> QFrame:
    return panel(column(*parts, spacing=spacing), role, (18, 14))


def rule() -> QFrame:
    return panel(row(), "rule")


def restyle(widget: QWidget, **properties: str) -> None:
    """Change the `role` or `tone` of a widget that may be on screen."""
    for name, value in properties.items():
        if widget.property(name) != value:
            widget.setProperty(name, value)
            widget.style().unpolish(widget)
            widget.style().polish(widget)


async def reveal(widget: QWidget, is_wanted: bool) -> None:
    """`setVisible` for a large part of a page: it is laid out in one turn, painted in the next."""
    if not (is_wanted and widget.isHidden()):
        widget.setVisible(is_wanted)
        return
    window = widget.window()
    window.setUpdatesEnabled(False)
    try:
        widget.show()
        await asyncio.sleep(0)
    finally:
        if isValid(window):
            window.setUpdatesEnabled(True)


def ask_where_to_save(parent: QWidget, title: str, name: str, save: Callable[[str], None]) -> None:
    """Offer a CSV file of that name among the person's documents."""
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, folder, "CSV files (*.csv)")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("csv")
    dialog.selectFile(name)
    dialog.fileSelected.connect(save)
    dialog.open()


def scroll_to(widget: QWidget) -> None:
    holder = widget.parentWidget()
    while holder and not isinstance(holder, QScrollArea):
        holder = holder.parentWidget()
    if isinstance(holder, QScrollArea):
        holder.ensureWidgetVisible(widget)


def copy(text: str) -> None:
    QGuiApplication.clipboard().setText(text)


def tab_in_reading_order(page: QWidget) -> None:
    """Make Tab follow the layout. Call it after adding controls, which Qt would put last."""
    previous = page
    for widget in _reading_order(page.layout()):
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            if previous is not page:
                QWidget.setTabOrder(previous, widget)
            previous = widget


def _reading_order(layout: QLayout | None) -> Iterator[QWidget]:
    for position in range(layout.count() if layout else 0):
        item = layout.itemAt(position) if layout else None
        if item and (widget := item.widget()):
            yield widget
            inner = widget.widget() if isinstance(widget, QScrollArea) else widget
            yield from _reading_order(inner.layout() if inner else None)
        elif item:
            yield from _reading_order(item.layout())


class Picker(QComboBox):
    """A drop-down list of names."""

    def __init__(self, name: str, on_pick: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(self.fontMetrics().averageCharWidth() * 30)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        self.activated.connect(on_pick)

    def offer(self, choices: list[str], preferred: str) -> None:
        """Set the choices. The current one stays chosen if it is among them."""
        if choices != [self.itemText(position) for position in range(self.count())]:
            chosen = self.currentText()
            self.clear()
            self.addItems(choices)
            self.setCurrentText(chosen if chosen in choices else preferred)


class Copyable(QWidget):
    """A read-only value with a Copy button."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._value = QLineEdit(readOnly=True)
        self._value.setAccessibleName(name)
        self._value.setProperty("role", "copy")
        self._button = action("Copy", self._copy, name=f"Copy {name}")
        self.setLayout(row(self._value, self._button))

    def set_value(self, value: str) -> None:
        if value != self._value.text():
            self._value.setText(value)
            self._value.setCursorPosition(0)
            self._button.setText("Copy")

    def _copy(self) -> None:
        copy(self._value.text())
        self._button.setText("Copied")
