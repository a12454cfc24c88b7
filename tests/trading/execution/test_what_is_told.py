"""What the person and the assistant are told is true, and is told once."""

import contextlib
import sqlite3

import pytest

from kite_desktop.trading.journal.store import Filter
from kite_desktop.trading.result import outcome
from tests.support.scenes import TCS, long_future, resting, stop_order
from tests.support.trader import market
from tests.support.waiting import eventually


async def test_a_plan_with_a_rejected_step_is_never_called_done(trader):
    future = long_future(trader, 25000)
    trader.kite.set_position(TCS, "MIS", 100, 3200)
    trader.kite.reject_next_order(TCS)
    trader.kite.hold_next_order(future)
    legs = [market(future, -130), market(TCS, -100)]
    await trader.approve_in_time(await trader.ask("orders basket", legs=legs))
    await trader.notice("Only partly done")

    trader.kite.fill_order(trader.live_orders()[0]["order_id"])
    await trader.at_rest()

    assert trader.position(TCS) == 100
    assert "Plan done" not in trader.titles()


async def test_a_pause_does_not_drop_the_stop_of_a_resting_entry(trader):
    result = await trader.do("orders basket", legs=[resting(TCS, 20, 3150), stop_order(20)])
    await trader.rig.set_policy(paused=True)
    await trader.rig.set_policy(paused=False)

    trader.kite.fill_order(result["legs"][0]["order_id"])
    await trader.at_rest()

    assert [it["order_type"] for it in trader.live_orders()] == ["SL"]


async def test_an_approval_cut_off_during_its_last_check_is_announced(holder):
    asked = await holder.ask("orders place", **market(TCS, -100))
    reading = holder.wire.hang("GET", "/portfolio/positions")
    asked.question.approve()
    await eventually(lambda: reading.hits)
    await holder.rig.core.trading.journal.lines(Filter(), 1)  # after what is being saved
    (file,) = holder.rig.home.rglob("journal.sqlite3")
    with contextlib.closing(sqlite3.connect(":memory:")) as at_the_crash:
        with contextlib.closing(sqlite3.connect(file)) as journal:
            journal.backup(at_the_crash)
        await holder.rig.stop()
        with contextlib.closing(sqlite3.connect(file)) as journal:
            at_the_crash.backup(journal)
    holder.wire.heal()

    await holder.rig.start()
    await holder.notice("Approved, but not sent")

    entry = await holder.rig.core.trading.journal.get(asked.id)
    assert (entry.decision, len(holder.titles())) == ("approved", 1)


async def test_an_exit_that_cancels_our_own_stop_gets_one_notification(holder):
    await holder.do("orders place", **stop_order(100))

    await holder.do("orders place", **market(TCS, -100))
    await holder.at_rest()

    assert holder.titles() == ["Plan done"]


async def test_a_rejected_exit_is_not_reported_as_one_that_may_fill(holder):
    holder.kite.place_order(**stop_order(100))
    holder.kite.reject_next_order(TCS)

    text = await holder.approve_in_time(await holder.ask("orders place", **market(TCS, -100)))

    assert "no stop" in text


async def test_an_exit_held_by_a_refused_cancellation_gives_the_true_reason(holder):
    holder.kite.place_order(**stop_order(100))
    holder.wire.throttle("DELETE", "/orders")

    text = await holder.approve_in_time(await holder.ask("orders place", **market(TCS, -100)))

    assert "have changed" not in text


async def test_a_pause_does_not_part_an_exit_from_the_cancellation_of_its_stop(holder):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    cancelling = holder.wire.hang("DELETE", "/orders")
    asked.question.approve()
    await eventually(lambda: holder.wire.writes)

    await holder.rig.set_policy(paused=True)
    cancelling.release()
    await asked.call
    await eventually(lambda: holder.person.offers)

    assert "open with no stop" in holder.person.offers[0].body


async def test_a_stop_that_was_reduced_is_told_of_at_its_present_size(holder):
    await holder.do("orders place", **stop_order(100))
    await holder.do("orders place", **market(TCS, -40))

    holder.kite.pin_price(TCS, 3095)
    await holder.in_time(lambda: "Order filled" in holder.titles())

    assert await holder.notice("Order filled") == "Sell 60 TCS: 60 of 60 filled at ₹3,095.00"


@pytest.mark.parametrize(("side", "shown"), [(1, 40), (-1, 40), (1, 0)])
async def test_what_fills_during_an_exits_dialog_is_said_to_be_still_held(trader, side, shown):
    before = trader.position(TCS)
    entry = trader.kite.place_order(**resting(TCS, side * 100, 3200 - side * 20))
    if shown:
        trader.kite.fill_order(entry, shown)
    asked = await trader.ask("plan exit", instruments=[TCS], product="MIS")
    trader.kite.fill_order(entry, 30)

    result = await asked.approve()

    news = "30 more TCS filled meanwhile, and 30 are still held."
    assert news in result["note"]
    assert news in await trader.notice("More than was shown")
    assert (trader.position(TCS) - before, "Plan done" in trader.titles()) == (side * 30, False)
    assert news in outcome(await trader.rig.core.trading.journal.get(asked.id))["note"]


async def test_a_late_fill_that_was_sold_in_kite_is_not_said_to_be_held(trader):
    before = trader.position(TCS)
    entry = trader.kite.place_order(**resting(TCS, 100, 3180))
    trader.kite.fill_order(entry, 40)
    asked = await trader.ask("plan exit", instruments=[TCS], product="MIS")
    trader.kite.fill_order(entry, 30)
    trader.kite.place_order(**market(TCS, -30))

    result = await asked.approve()

    assert (result["note"], trader.position(TCS)) == ("Every step is done.", before)


async def resting_entry(trader, product="MIS"):
    """The id of an order to buy 20 INFY, whose stop waits for it."""
    entry = {"instrument": "NSE:INFY", "transaction_type": "BUY", "product": product}
    asked = await trader.ask("plan enter", **entry, quantity=20, price=1450, stop=1400)
    await trader.approve_in_time(asked)
    return trader.live_orders()[0]["order_id"]


@pytest.mark.parametrize(("product", "in_kite"), [("MIS", False), ("MIS", True), ("CNC", True)])
async def test_an_entry_raised_past_its_waiting_stop_is_told_of(trader, product, in_kite):
    order_id = await resting_entry(trader, product)
    news = (
        "'Buy 20 INFY' was raised to 50. Its stop does not grow with it, so there is no stop for "
        "the other 30 unless you set one."
    )

    if in_kite:
        trader.modify_in_kite(order_id, quantity=50)
    else:
        await trader.do("orders modify", order_id=order_id, quantity=50)
    await trader.in_time(trader.titles)
    trader.kite.fill_order(order_id)
    await trader.at_rest()

    assert await trader.notice("Entry raised past its stop") == news
    assert news in await trader.notice("More than was shown")
    assert [it["quantity"] for it in trader.live_orders()] + trader.active_gtts() == [20]


async def test_a_raised_entry_is_told_of_though_it_fills_before_it_is_seen(trader):
    order_id = await resting_entry(trader)

    trader.modify_in_kite(order_id, quantity=50)
    trader.kite.fill_order(order_id, 20)
    await trader.at_rest()

    assert "no stop for the other 30" in await trader.notice("More than was shown")


async def test_an_entry_that_was_raised_and_lowered_again_ends_as_any_other(trader):
    order_id = await resting_entry(trader)
    trader.modify_in_kite(order_id, quantity=50)
    await trader.in_time(trader.titles)

    trader.modify_in_kite(order_id, quantity=20)
    trader.kite.fill_order(order_id)
    await trader.at_rest()

    assert trader.titles() == ["Entry raised past its stop", "Plan sent"]
