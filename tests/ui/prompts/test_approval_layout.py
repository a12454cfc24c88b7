"""What the dialog keeps in view and in place."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea, QScrollBar

from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from tests.support.trader import Trader, limit, market
from tests.support.waiting import eventually
from tests.support.windows import see, text_of


@pytest.fixture
async def queue():
    return ApprovalQueue()


@pytest.fixture
async def trader(make_rig, queue):
    rig = await make_rig(dialog=queue)
    return Trader(rig, await rig.connect())


async def armed(trader, queue):
    dialog = await eventually(lambda: queue.dialog)
    await eventually(lambda: dialog.approval.assessment.is_settled)
    if wanted := dialog.approval.must_type:
        QTest.keyClicks(dialog.confirmation, str(wanted[1]))
    await trader.in_time(dialog.approve_button.isEnabled)
    return dialog


def scroll_bars(dialog):
    return [bar for bar in dialog.findChildren(QScrollBar) if bar.isVisible()]


async def test_six_steps_their_figures_and_two_warnings_need_no_scrolling(trader, queue):
    terms = [("PE", 25600, 65), ("PE", 25800, -65), ("CE", 26200, -65), ("CE", 26400, 65)]
    legs = [market(trader.option(kind, strike), size) for kind, strike, size in terms]
    far_off = {"order_type": "LIMIT", "price": 1}
    legs += [market(trader.option("CE", strike), 65, **far_off) for strike in (26500, 26600)]
    call = trader.begin("orders basket", legs=legs)

    dialog = await armed(trader, queue)

    assert dialog.screen().size().height() == 800
    assert text_of(dialog).count("⚠") == 2
    assert not scroll_bars(dialog)
    assert (
        "Sell 65 (1 lot) NIFTY 12 Jan 25,800 put" in dialog.body.steps.table.accessibleDescription()
    )
    dialog.decline()
    await call


async def test_a_change_is_said_and_disarms_but_moves_no_button(trader, queue):
    call = trader.begin("orders place", **market("NSE:INFY", 10, "CNC"))
    dialog = await armed(trader, queue)
    place, was_armed = dialog.approve_button.mapToGlobal(QPoint()), []
    assessment = dialog.approval.assessment
    assessment.changed.connect(
        lambda: assessment.revision and was_armed.append(dialog.approve_button.isEnabled())
    )

    trader.kite.pin_price("NSE:INFY", 1575)
    await trader.in_time(lambda: was_armed)

    await see(dialog, "Changed since it was first shown: INFY has risen 5.0%")
    assert not was_armed[0]
    await trader.in_time(dialog.approve_button.isEnabled)
    assert "Value\n₹15,750.00" in text_of(dialog)
    assert dialog.approve_button.mapToGlobal(QPoint()) == place
    dialog.decline()
    await call


async def test_a_change_keeps_the_scroll_the_fold_and_what_was_typed(trader, queue):
    call = trader.begin("orders basket", legs=[market("NSE:TCS", 1, "CNC"), *[limit()] * 19])
    dialog = await eventually(lambda: queue.dialog)
    await eventually(dialog.confirmation.isVisible)
    QTest.keyClicks(dialog.confirmation, "27")
    dialog.details_button.click()
    await eventually(lambda: len(scroll_bars(dialog)) == 2)
    steps_bar, details = (
        dialog.body.steps.findChild(QScrollArea).verticalScrollBar(),
        dialog.body.details,
    )
    steps_bar.setValue(5)
    details.verticalScrollBar().setValue(5)
    first_line = details.cursorForPosition(QPoint()).blockNumber()

    trader.kite.pin_price("NSE:TCS", 3400)
    await trader.in_time(lambda: "TCS has risen" in text_of(dialog))

    assert steps_bar.value() == 5
    assert details.cursorForPosition(QPoint()).blockNumber() == first_line > 0
    assert (dialog.confirmation.text(), dialog.body.details.isVisible()) == ("27", True)
    dialog.decline()
    await call
