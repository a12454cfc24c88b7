"""Under Wayland, where a prompt is given the keyboard without asking for it."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QGuiApplication
from PySide6.QtTest import QTest

from kite_desktop.base.frontend import Offer
from kite_desktop.ui.prompts.offer_dialog import OfferDialog
from tests.support.waiting import eventually

Key = Qt.Key


def click(dialog):
    QTest.mouseClick(dialog.windowHandle(), Qt.MouseButton.LeftButton, pos=QPoint(5, 5))


def press_ctrl_r(dialog):
    QTest.keyClick(dialog.windowHandle(), Key.Key_R, Qt.KeyboardModifier.ControlModifier)


def come_back(dialog):
    QGuiApplication.sendEvent(dialog.windowHandle(), QFocusEvent(QFocusEvent.Type.FocusIn))


@pytest.mark.parametrize("turn_to", [click, press_ctrl_r, come_back, OfferDialog.take_keyboard])
async def test_keys_count_only_once_the_person_turns_to_it(monkeypatch, turn_to):
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: "wayland")
    dialog = OfferDialog(Offer("Finish on Kite's page?", "Kite refused this address.", "Open"))
    dialog.position(480, 200)
    dialog.present()
    dialog.activateWindow()
    await eventually(dialog.isActiveWindow)

    for key in (Key.Key_Space, Key.Key_Escape, Key.Key_Tab, Key.Key_Space, Key.Key_Return):
        QTest.keyClick(dialog.windowHandle(), key)
    assert (dialog.answer.done(), dialog.key_hint.text()) == (False, "Ctrl+R to use the keyboard")

    turn_to(dialog)
    QTest.keyClick(dialog.windowHandle(), Key.Key_Escape)
    assert (dialog.answer.done(), dialog.key_hint.text()) == (True, "")
