"""The reason given for a stop that an exit leaves alone is the true one."""

from tests.support.scenes import ITC, TCS, long_future, stop_order
from tests.support.trader import market


async def test_a_stop_that_fired_during_the_dialog_is_said_to_have_filled(holder):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    holder.kite.pin_price(TCS, 3095)

    error = await asked.approve_in_vain()

    assert "The stop order on TCS has already filled." in error
    assert "has already filled" in await holder.notice("Approved, but not sent")
    assert (holder.position(TCS), holder.wire.writes) == (0, [])


async def test_an_exit_is_not_said_to_wait_for_a_stop_that_has_filled(holder):
    holder.kite.set_position(ITC, "MIS", 10, holder.kite.price(ITC))
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("plan exit", all=True)
    holder.kite.pin_price(TCS, 3095)

    text = await holder.approve_in_time(asked)

    assert "the position or its other exits have changed" in text
    assert "both could fill" not in text


async def test_a_stop_that_was_cancelled_in_kite_is_not_said_to_stay(holder):
    stop = holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("plan exit", all=True)
    holder.cancel_in_kite(stop)

    assert "The stop order on TCS is no longer live." in await holder.approve_in_time(asked)


async def test_a_gtt_whose_exit_was_rejected_stays_for_what_is_held(trader):
    trader.kite.reject_next_order(long_future(trader, 25000))

    text = await trader.approve_in_time(await trader.ask("plan exit", all=True))

    assert "What it protects is still held, so it stays." in text
