"""Finding and working a window's controls by the names that a screen reader would give them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QRadioButton, QWidget

from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.review.review import Review
from tests.support.waiting import eventually


def name_of(widget):
    if isinstance(widget, QComboBox):  # Qt on Linux gives its value as its name
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def controls(window):
    return [
        it
        for it in window.findChildren(QWidget)
        if it.isVisible() and it.isEnabled() and not it.focusProxy()
        if it.focusPolicy() & Qt.FocusPolicy.TabFocus or isinstance(it, QRadioButton)
    ]


def names(window):
    return [name_of(it) for it in controls(window)]


def text_of(window):
    return "\n".join(it.text() for it in window.findChildren(QLabel) if it.isVisible())


async def see(window, text):
    try:
        await eventually(lambda: text in text_of(window))
    except AssertionError:
        raise AssertionError(f"{text!r} is not in:\n{text_of(window)}") from None


async def find(window, name):
    try:
        return await eventually(
            lambda: next((it for it in controls(window) if name_of(it) == name), None)
        )
    except AssertionError:
        raise AssertionError(f"{name!r} is not among {names(window)}") from None


async def press(window, name):
    control = await find(window, name)
    control.setFocus()
    QTest.keyClick(control, Qt.Key.Key_Space)


async def fill(window, name, text, *, enter=False):
    control = await find(window, name)
    control.selectAll()
    control.insert(text)  # as a paste does: QTest can type only ASCII
    if enter:
        QTest.keyClick(control, Qt.Key.Key_Return)


async def pick(window, name, choice):
    control = await find(window, name)
    control.setCurrentText(choice)
    control.activated.emit(control.currentIndex())


def declined_entry(clock, number, *, headline=None, client="Claude", profile="default"):
    return Entry(
        id=f"entry-{number}",
        profile=profile,
        user_id="AB1234",
        client=client,
        created_at=clock.now(),
        shown=Review(headline or f"Buy {number} INFY", "Infosys", "buy", ()),
        attempts=[],
        decision="declined",
        failure=Problem(reason="Over ₹5,000."),
        is_finished=True,
    )
