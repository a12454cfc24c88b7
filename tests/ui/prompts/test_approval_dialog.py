"""The real dialog, reached through the real `kite mcp`."""

import asyncio
import re

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QScrollBar

from kite_desktop.ui.prompts.approval_dialog import ARMING_DELAY, ApprovalDialog
from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.waiting import eventually
from tests.support.windows import text_of

CHORD = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
async def queue():
    return ApprovalQueue()


@pytest.fixture
async def rig(make_rig, queue):
    return await make_rig(dialog=queue)


async def propose(assistant, queue, **changes):
    call = assistant.begin("orders", mode="place", **RESTING_BUY | changes)
    return call, await eventually(lambda: queue.dialog)


async def armed(dialog):
    await eventually(dialog.approve_button.isEnabled)
    return dialog


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def details_of(dialog):
    assert not dialog.body.details.isVisible()
    click(dialog.details_button)
    assert dialog.body.details.isVisible()
    return dialog.body.details.toPlainText()


async def test_a_long_name_is_cut_visibly_and_typing_starts_in_its_field(rig, queue):
    assistant = await rig.connect(name="Visual Studio Code - Insiders, in agent mode")
    call, dialog = await propose(assistant, queue, quantity=100)
    await eventually(dialog.confirmation.isVisible)

    assert re.search(r"^Visual Studio.*…$", text_of(dialog), re.MULTILINE)
    assert dialog.focusWidget() is dialog.confirmation
    assert "Scroll to the last step" not in text_of(dialog)
    dialog.decline()
    await call


@pytest.mark.parametrize("turn", ["__init__", "fill"])
async def test_a_value_that_settles_before_the_dialog_is_shown_is_the_one_shown(
    rig, assistant, queue, monkeypatch, turn
):
    rig.wire.hang("POST", "/margins")
    take_turn = getattr(ApprovalDialog, turn)

    def and_then_settle(dialog, *arguments):
        take_turn(dialog, *arguments)
        dialog.approval.assessment._settle()

    monkeypatch.setattr(ApprovalDialog, turn, and_then_settle)
    call, dialog = await propose(assistant, queue, quantity=100)
    await eventually(dialog.confirmation.isVisible)

    assert "₹1,45,000.00" in text_of(dialog)
    assert "…" not in text_of(dialog)
    assert dialog.height() == dialog._wanted_height()
    assert dialog.focusWidget() is dialog.confirmation
    dialog.decline()
    await call


async def test_typing_is_not_asked_for_until_the_value_is_drawn(rig, assistant, queue, monkeypatch):
    stall = rig.wire.hang("POST", "/margins")
    monkeypatch.setattr(ApprovalDialog, "_redraw_in_turns", lambda _: asyncio.Event().wait())
    call, dialog = await propose(assistant, queue, quantity=100)

    stall.release()
    await eventually(lambda: dialog.approval.assessment.is_settled)

    assert "Value\n…" in text_of(dialog)
    assert "Checking its value…" in text_of(dialog)
    assert not dialog.confirmation.isVisible()
    dialog.decline()
    await call


async def test_legs_that_are_out_of_sight_must_be_scrolled_to(rig, assistant, queue):
    call = assistant.begin("orders", mode="basket", legs=[RESTING_BUY] * 20)
    dialog = await eventually(lambda: queue.dialog)
    await eventually(dialog.confirmation.isVisible)
    await eventually(lambda: "Scroll to the last step" in text_of(dialog))
    QTest.keyClicks(dialog.confirmation, "2,90,000")
    for _ in range(2):
        rig.clock.advance(ARMING_DELAY)
        await assistant.call("session", mode="status")
    assert not dialog.approve_button.isEnabled()

    for bar in dialog.findChildren(QScrollBar):
        bar.setValue(bar.maximum())
    assert dialog.approve_button.isEnabled()
    assert "Scroll to the last step" not in text_of(dialog)
    dialog.decline()
    await call


async def test_it_shows_who_asks_and_every_field_that_a_click_then_sends(rig, assistant, queue):
    call, dialog = await propose(assistant, queue, disclosed_quantity=3)
    folded = text_of(await armed(dialog))
    shown = f"{folded}\n{details_of(dialog)}"
    assert dialog.windowTitle() == "Approve: Buy 10 INFY"

    click(dialog.approve_button)
    result = value_of(await call)

    for expected in ("Test Assistant", "self-reported", result["user_id"], result["tag"]):
        assert expected in shown
    for expected in ("NSE", "CNC", "LIMIT", "₹1,450.00", "DAY", "regular", "Disclosed quantity\t3"):
        assert expected in shown
    assert "Disclosed quantity 3" in folded
    assert result["tag"] not in folded
    assert "Value\n₹14,500.00" in shown
    assert len(rig.wire.writes) == 1
    assert queue.dialog is None


async def test_only_a_whole_left_click_on_the_armed_button_approves(rig, assistant, queue):
    call, dialog = await propose(assistant, queue)
    button, left, outside = (
        (await armed(dialog)).approve_button,
        Qt.MouseButton.LeftButton,
        QPoint(-9, -9),
    )

    QTest.mouseClick(button, Qt.MouseButton.RightButton)
    QTest.mouseRelease(button, left)
    QTest.mousePress(button, left)
    QTest.mouseRelease(button, left, pos=outside)
    QTest.mousePress(button, left)
    dialog.hide()
    dialog.show()
    await armed(dialog)
    QTest.mouseRelease(button, left)
    dialog.decline()

    assert "[not_accepted]" in error_of(await call)
    assert not rig.wire.writes


@pytest.mark.parametrize("way", ["escape", "close", "button"])
async def test_escape_closing_and_the_button_decline(rig, assistant, queue, way):
    call, dialog = await propose(assistant, queue)
    await armed(dialog)

    if way == "escape":
        QTest.keyClick(dialog, Qt.Key.Key_Escape)
    elif way == "close":
        dialog.close()
    else:
        click(dialog.decline_button)

    assert "[not_accepted]" in error_of(await call)
    assert not rig.wire.writes


async def test_no_key_approves_but_a_fresh_press_of_the_chord(rig, assistant, queue):
    call, dialog = await propose(assistant, queue)
    await armed(dialog)

    for target in (dialog, dialog.confirmation, dialog.approve_button):
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_A):
            for modifier in Qt.KeyboardModifier:
                if modifier.name.endswith("Modifier"):
                    QTest.keyClick(target, key, modifier)
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, CHORD, autorep=True)
    QApplication.sendEvent(dialog, held)
    for _ in range(10):
        dialog.focusNextChild()
        assert dialog.focusWidget() is not dialog.approve_button
    await assistant.call("session", mode="status")
    assert dialog.approval.is_pending

    QTest.keyClick(dialog, Qt.Key.Key_Return, CHORD)
    assert value_of(await call)["order_id"]


async def test_it_is_unarmed_until_the_settled_value_has_been_on_screen(rig, assistant, queue):
    stall = rig.wire.hang("POST", "/margins")
    early_tries = []

    def try_at_once():
        click(queue.dialog.approve_button)
        QTest.keyClick(queue.dialog, Qt.Key.Key_Return, CHORD)
        early_tries.append(queue.dialog.approval.assessment.is_settled)

    queue.opened.connect(lambda approval: (try_at_once(), approval.changed.connect(try_at_once)))
    call, dialog = await propose(assistant, queue)
    stall.release()
    await armed(dialog)

    assert set(early_tries) == {False, True}
    assert dialog.approval.is_pending
    dialog.decline()
    error_of(await call)


async def test_a_value_that_never_comes_is_unknown_and_must_be_typed_for(rig, assistant, queue):
    rig.wire.hang(times=None)
    call, dialog = await propose(assistant, queue, order_type="MARKET", price=0)
    buttons_at = dialog.approve_button.mapToGlobal(QPoint())

    await eventually(dialog.confirmation.isVisible)
    assert "Value\nUnknown" in text_of(dialog)
    assert dialog.approve_button.mapToGlobal(QPoint()) == buttons_at
    QTest.keyClicks(dialog.confirmation, "10")
    await armed(dialog)
    QTest.keyClicks(dialog.confirmation, "0")
    assert not dialog.approve_button.isEnabled()
    QTest.keyClick(dialog.confirmation, Qt.Key.Key_Backspace)
    rig.wire.heal()
    QTest.keyClick(dialog.confirmation, Qt.Key.Key_Return, CHORD)

    assert value_of(await call)["order_id"]


async def test_late_warnings_do_not_move_the_buttons(rig, assistant, queue):
    places = []
    queue.opened.connect(lambda _: places.append(queue.dialog.approve_button.mapToGlobal(QPoint())))
    call, dialog = await propose(assistant, queue, quantity=5000, price=1400)

    await eventually(lambda: text_of(dialog).count("⚠") == 2)
    await eventually(dialog.confirmation.isVisible)

    assert [dialog.approve_button.mapToGlobal(QPoint())] == places
    dialog.decline()
    error_of(await call)


async def test_a_cancellation_goes_next_and_starts_unarmed(rig, assistant, queue):
    resting = rig.kite.call(lambda kite: kite.place_order(exchange="NSE", **RESTING_BUY))
    first, dialog = await propose(assistant, queue)
    second = assistant.begin("orders", mode="place", **RESTING_BUY | {"quantity": 11})
    await eventually(lambda: queue.count == 2)
    third = assistant.begin("orders", mode="cancel", order_id=resting)
    await eventually(lambda: "2 more" in dialog.decline_all_button.text())
    armed_at_opening = []
    queue.opened.connect(lambda _: armed_at_opening.append(queue.dialog.approve_button.isEnabled()))

    click((await armed(dialog)).approve_button)
    value_of(await first)
    await eventually(lambda: queue.dialog)

    assert queue.dialog.windowTitle() == "Approve: Cancel order: buy 10 INFY"
    assert armed_at_opening == [False]
    click(queue.dialog.decline_all_button)
    assert all("[not_accepted]" in error_of(result) for result in (await second, await third))
    assert len(rig.wire.writes) == 1


async def test_it_goes_away_when_time_runs_out(rig, assistant, queue):
    call, _ = await propose(assistant, queue)

    rig.clock.shift_wall_clock(121)

    assert "[timeout]" in error_of(await call)
    assert queue.dialog is None


async def test_outside_text_stays_text(rig, queue):
    assistant = await rig.connect(name="<b>Evil</b>\N{RIGHT-TO-LEFT OVERRIDE}\n<!-- x")
    call, dialog = await propose(
        assistant, queue, tradingsymbol="M&M", order_type="MARKET", price=0
    )
    shown = text_of(await armed(dialog))

    assert "<b>Evil</b> <!-- x" in shown
    assert "Buy 10 M&M" in shown
    assert "Market protection\t-1" in details_of(dialog)
    assert {it.textFormat() for it in dialog.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    dialog.decline()
    error_of(await call)
