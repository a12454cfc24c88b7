"""`plan protect` beside a stop that fired, was skipped by a gap, and still rests."""

import pytest

from tests.support.scenes import long_future, stop_order
from tests.trading.plans.scenes import INFY, TCS


def skip_a_holdings_stop(trader):
    trader.kite.add_gtt(INFY, [1450], quantity=100)
    trader.kite.pin_price(INFY, 1420)
    return trader.live_orders()


async def test_a_holdings_new_stop_can_sell_the_shares_that_a_skipped_one_tied_up(trader):
    skipped = skip_a_holdings_stop(trader)

    await trader.do("plan protect", instruments=[TCS], stop_percent=5)
    assert trader.live_orders() == skipped
    await trader.do("plan protect", instruments=[INFY], stop_percent=5)
    trader.kite.pin_price(INFY, 1348)

    assert (trader.position(INFY), trader.live_orders()) == (-100, [])


async def test_a_holdings_skipped_stop_stays_if_the_price_passes_the_new_one(trader):
    skipped = skip_a_holdings_stop(trader)
    asked = await trader.ask("plan protect", instruments=[INFY], stop_percent=5)
    trader.kite.pin_price(INFY, 1340)
    trader.clock.advance(4)

    await trader.approve_in_time(asked)

    assert (trader.live_orders(), trader.active_gtts()) == (skipped, [])


async def test_a_skipped_stop_stays_if_the_price_passes_the_new_target(trader):
    future = long_future(trader, 25000)
    trader.kite.pin_price(future, 24500)
    skipped = trader.live_orders()
    asked = await trader.ask("plan protect", instruments=[future], stop_percent=1, target_percent=1)
    trader.kite.pin_price(future, 24748)
    trader.clock.advance(4)

    await trader.approve_in_time(asked)

    assert (trader.live_orders(), trader.active_gtts()) == (skipped, [])


async def test_a_skipped_stop_stays_if_the_order_that_was_to_grow_is_changed_in_kite(holder):
    holder.kite.place_order(**stop_order(50, 3100))
    holder.kite.place_order(**stop_order(50, 2900))
    holder.kite.pin_price(TCS, 3000)
    asked = await holder.ask("plan protect", product="MIS", stop_percent=1)
    holder.modify_in_kite(holder.live_orders()[1]["order_id"], trigger_price=2950, price=2940)
    holder.clock.advance(4)

    await holder.approve_in_time(asked)

    assert [it["quantity"] for it in holder.live_orders()] == [50, 50]


async def test_a_skipped_stop_stays_if_the_gtt_that_was_to_grow_is_deleted_in_kite(trader):
    future = long_future(trader, 25000)
    trader.kite.pin_price(future, 24500)
    other = trader.kite.add_gtt(future, [24000], quantity=65, product="NRML")
    skipped = trader.live_orders()
    asked = await trader.ask("plan protect", instruments=[future], stop_percent=1)
    trader.rig.kite.call(lambda kite: kite.gtt_desk.delete(other))

    await trader.approve_in_time(asked)

    assert trader.live_orders() == skipped


@pytest.mark.parametrize(("repriced", "resting"), [(None, []), (24550, []), (26500, [26500])])
async def test_a_futures_skipped_gtt_is_cancelled_unless_it_was_moved_away(
    trader, repriced, resting
):
    future = long_future(trader, 25000)
    trader.kite.pin_price(future, 24500)
    if repriced:
        trader.modify_in_kite(trader.live_orders()[0]["order_id"], price=repriced)
    await trader.rig.set_policy(max_order_value=None)

    await trader.do("plan protect", instruments=[future], stop_percent=5)

    assert ([it["price"] for it in trader.live_orders()], trader.active_gtts()) == (resting, [130])


async def test_a_position_that_is_left_out_is_not_said_to_lose_its_skipped_stop(trader):
    future = long_future(trader, 25000)
    trader.kite.pin_price(future, 24500)
    trader.kite.add_gtt(future, [24000], trailing_points=50, quantity=195, product="NRML")

    shown = await trader.call(
        "plan protect", instruments=[future, INFY], stop_percent=5, preview=True
    )

    assert "can only be changed in Kite" in shown["left_out"][0]
    assert "has not filled" not in str(shown)


async def test_a_skipped_stop_stays_if_the_price_passes_the_new_one(holder):
    holder.kite.place_order(**stop_order(100, 3100))
    holder.kite.pin_price(TCS, 3000)
    skipped = holder.live_orders()
    asked = await holder.ask("plan protect", product="MIS", stop_percent=1)
    holder.kite.pin_price(TCS, 2950)
    holder.clock.advance(4)

    await holder.approve_in_time(asked)

    assert holder.live_orders() == skipped
    assert "past the new stop of ₹2,970.00" in await holder.notice("Approved, but not sent")


async def test_a_skipped_stop_order_and_the_new_one_cannot_both_fill(holder):
    holder.kite.place_order(**stop_order(100, 3100))
    holder.kite.pin_price(TCS, 3000)

    await holder.do("plan protect", product="MIS", stop_percent=1)
    for price in (3150, 2970):
        holder.kite.pin_price(TCS, price)

    assert (holder.position(TCS), holder.live_orders()) == (0, [])


async def test_no_new_stop_follows_a_skipped_one_that_fills_during_the_dialog(holder):
    holder.kite.place_order(**stop_order(100, 3100))
    holder.kite.pin_price(TCS, 3000)
    asked = await holder.ask("plan protect", product="MIS", stop_percent=1)
    holder.kite.pin_price(TCS, 3150)

    await holder.approve_in_time(asked)

    assert (holder.position(TCS), holder.live_orders()) == (0, [])


async def test_a_stop_sent_anyway_is_still_checked_if_kite_recovers_before_its_turn(trader):
    async def accept_once_the_skipped_stop_has_filled(offer):
        trader.wire.heal()
        trader.kite.pin_price(future, 25010)
        return True

    future = long_future(trader, 25000)
    trader.kite.pin_price(future, 24500)
    trader.person.offer = accept_once_the_skipped_stop_has_filled
    asked = await trader.ask("plan protect", instruments=[future], stop_percent=2)
    trader.wire.bad_gateway("GET", "/portfolio/positions", times=None)
    trader.clock.advance(6)

    await trader.approve_in_time(asked)

    assert (trader.position(future), trader.active_gtts()) == (0, [])


async def test_a_holding_that_loses_its_skipped_stop_is_the_first_to_get_a_new_one(trader):
    skip_a_holdings_stop(trader)

    result = await trader.do("plan protect", stop_percent=5)

    assert [" INFY" in step for step in result["steps"][:3]] == [True, True, False]


async def test_a_sale_that_stays_is_said_to_tie_up_the_shares(trader):
    (skipped,) = skip_a_holdings_stop(trader)
    trader.modify_in_kite(skipped["order_id"], price=1600)

    asked = await trader.ask("plan protect", instruments=[INFY], stop_percent=5)
    await trader.approve_in_time(asked)

    assert f"INFY order {skipped['order_id']} ties up 100 shares" in asked.text
    assert (len(trader.live_orders()), trader.active_gtts()) == (1, [100])
