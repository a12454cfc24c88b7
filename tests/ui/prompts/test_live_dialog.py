"""The real dialog, while the account and the prices change under it."""

import asyncio

import pytest

from kite_desktop.ui.prompts.approval_dialog import ARMING_DELAY
from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from tests.support.trader import Trader, market
from tests.support.windows import text_of


@pytest.fixture
async def queue():
    return ApprovalQueue()


@pytest.fixture
async def trader(make_rig, queue):
    rig = await make_rig(dialog=queue)
    trader = Trader(rig, await rig.connect())
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    return trader


async def armed_at_each_redraw(trader, queue):
    """Whether Approve was enabled just after each, from when it first is."""
    dialog, states = await trader.in_time(lambda: queue.dialog), []
    await trader.in_time(dialog.approve_button.isEnabled)
    dialog.approval.changed.connect(lambda: states.append(dialog.approve_button.isEnabled()))
    return states


async def test_a_change_that_matters_is_named_and_disarms_approve(trader, queue):
    call = trader.begin("orders place", **market("NSE:TCS", -10))
    states = await armed_at_each_redraw(trader, queue)

    trader.kite.place_order(**market("NSE:TCS", -4))
    await trader.in_time(lambda: "what is left" in text_of(queue.dialog))

    assert False in states
    await trader.in_time(queue.dialog.approve_button.isEnabled)
    queue.dialog.approve()
    await call
    assert [write.fields["quantity"] for write in trader.wire.writes] == ["6"]


async def test_approve_stays_off_until_a_change_has_been_drawn(trader, queue, monkeypatch):
    call = trader.begin("orders place", **market("NSE:TCS", -10))
    states = await armed_at_each_redraw(trader, queue)
    monkeypatch.setattr(queue.dialog, "_redraw_in_turns", asyncio.Event().wait)

    trader.kite.place_order(**market("NSE:TCS", -4))
    await trader.in_time(lambda: False in states)
    trader.clock.advance(ARMING_DELAY)
    await trader.assistant.call("session", mode="status")

    assert not queue.dialog.approve_button.isEnabled()
    assert "what is left" not in text_of(queue.dialog)
    queue.dialog.decline()
    await call


async def test_a_move_in_price_leaves_an_exits_dialog_armed(trader, queue):
    call = trader.begin("orders place", **market("NSE:TCS", -10))
    states = await armed_at_each_redraw(trader, queue)

    trader.kite.pin_price("NSE:TCS", 3400)
    await trader.in_time(lambda: len(states) > 2)

    assert all(states)
    queue.dialog.decline()
    await call
