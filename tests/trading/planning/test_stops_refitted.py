"""An exit's stops are cut to what is really left, whatever became of the exit."""

import pytest

from tests.support.scenes import TCS, long_future, resting, stop_order
from tests.support.trader import market


async def test_a_stop_stays_if_another_order_has_taken_its_exits_room(holder):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    holder.kite.place_order(**resting(TCS, -100, 3300))

    await holder.approve_in_time(asked)
    await holder.at_rest()

    assert not holder.wire.writes


async def test_a_stop_that_has_grown_in_kite_is_not_cancelled_whole(holder):
    stop = holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    holder.kite.place_order(**market(TCS, 100))
    holder.modify_in_kite(stop, quantity=200)

    await holder.approve_in_time(asked)

    assert sum(it["quantity"] for it in holder.live_orders()) == holder.position(TCS)


async def test_the_gtt_goes_when_an_exit_repriced_to_the_market_fills(trader):
    future = long_future(trader, 25000)
    trader.kite.hold_next_order(future)
    order_id = trader.kite.place_order(**resting(future, -130, 26500))
    await trader.approve_in_time(
        await trader.ask("orders modify", order_id=order_id, order_type="MARKET")
    )

    trader.kite.fill_order(order_id)
    await trader.at_rest()

    trader.kite.pin_price(future, 24990)
    trader.kite.pin_price(future, 25010)
    assert (trader.position(future), trader.active_gtts()) == (0, [])


async def test_a_repriced_exit_that_took_its_stop_and_rests_is_announced(trader):
    trader.kite.set_position(TCS, "MIS", 100, 3200)
    trader.kite.place_order(**stop_order(100))
    trader.kite.hold_next_order(TCS)
    order_id = trader.kite.place_order(**resting(TCS, -100, 3300))

    await trader.approve_in_time(
        await trader.ask("orders modify", order_id=order_id, order_type="MARKET")
    )
    await trader.notice("Still open, with no stop")

    assert (trader.position(TCS), len(trader.live_orders())) == (100, 1)


@pytest.mark.parametrize("triggers", [(27000,), (25000, 24500)], ids=["target", "two stops"])
async def test_gtts_stay_if_the_exit_is_rejected(trader, triggers):
    future = long_future(trader, *triggers)
    trader.kite.reject_next_order(future)

    await trader.approve_in_time(await trader.ask("orders place", **market(future, -130)))
    await trader.at_rest()

    assert (trader.position(future), len(trader.active_gtts())) == (130, len(triggers))


async def test_a_gtt_is_cut_to_what_a_part_filled_exit_leaves(trader):
    future = long_future(trader, 25000)
    trader.kite.hold_next_order(future)
    await trader.approve_in_time(await trader.ask("orders place", **market(future, -130)))

    order_id = trader.rig.orders()[0]["order_id"]
    trader.kite.fill_order(order_id, 65)
    trader.cancel_in_kite(order_id)
    await trader.at_rest()

    assert (trader.position(future), trader.active_gtts()) == (65, [65])


@pytest.mark.parametrize("sold", [65, 130])
async def test_a_gtt_that_cannot_be_read_again_is_not_rewritten_from_an_old_copy(trader, sold):
    future = long_future(trader, 25000)
    asked = await trader.ask("orders place", **market(future, -sold))
    trader.kite.place_order(**market(future, 65))
    trader.wire.bad_gateway("GET", "/gtt", times=None)
    trader.clock.advance(6)

    await trader.approve_in_time(asked)
    await trader.at_rest()

    assert (trader.position(future), trader.active_gtts()) == (195 - sold, [130])
    assert len(trader.wire.writes) == 1
    assert any("was not cut" in notice.body for notice in trader.person.notices)


async def test_a_gtt_that_cannot_be_read_again_is_still_deleted_after_a_part_exit(trader):
    future = long_future(trader)
    for trigger in (25000, 24000):
        trader.kite.add_gtt(future, [trigger], quantity=65, product="NRML")
    asked = await trader.ask("orders place", **market(future, -65))
    trader.wire.bad_gateway("GET", "/gtt", times=None)
    trader.clock.advance(6)

    await trader.approve_in_time(asked)
    await trader.at_rest()

    assert (trader.position(future), trader.active_gtts()) == (65, [65])


async def test_a_gtt_that_was_to_be_cut_goes_if_nothing_is_left(trader):
    future = long_future(trader, 25000)
    asked = await trader.ask("orders place", **market(future, -65))
    trader.kite.place_order(**market(future, -65))

    await trader.approve_in_time(asked)
    await trader.at_rest()

    assert (trader.position(future), trader.active_gtts()) == (0, [])


async def test_a_stop_order_skipped_by_a_gap_goes_with_the_exit(holder):
    holder.kite.place_order(**stop_order(100))
    holder.kite.pin_price(TCS, 3000)

    await holder.do("orders place", **market(TCS, -100))

    assert (holder.position(TCS), holder.live_orders()) == (0, [])


async def test_a_gtt_skipped_by_a_gap_goes_with_the_exit(trader):
    future = long_future(trader, 25000)
    trader.kite.pin_price(future, 24500)
    assert len(trader.live_orders()) == 1

    await trader.approve_in_time(await trader.ask("orders place", **market(future, -130)))
    trader.kite.pin_price(future, 25100)

    assert trader.position(future) == 0


async def test_a_part_exit_with_a_stop_and_a_target_gtt_is_an_exit(trader):
    future = long_future(trader, 25000, 27000)

    asked = await trader.ask("orders place", **market(future, -65))

    assert (asked.approval.must_type, asked.approval.assessment.shown.gets_out) == (None, True)
    await asked.decline()


async def test_a_cover_orders_position_can_be_exited_at_the_market(trader):
    trader.kite.place_order(**market(TCS, 10, variety="co", trigger_price=3100))

    await trader.approve_in_time(await trader.ask("orders place", **market(TCS, -10)))
    trader.kite.pin_price(TCS, 3090)

    assert trader.position(TCS) == 0


async def test_a_part_sale_of_mtf_shares_resizes_their_gtt(trader):
    trader.kite.set_holding(TCS, 10, 3000, mtf=20, mtf_price=3000)
    trader.kite.add_gtt(TCS, [2900], quantity=20, product="MTF")

    await trader.approve_in_time(await trader.ask("orders place", **market(TCS, -5, "MTF")))

    assert trader.active_gtts() == [15]


async def test_a_stop_large_enough_to_go_short_is_cancelled_before_its_cover_is_sold(holder):
    future, call = long_future(holder), holder.option("CE", 26200)
    holder.kite.set_position(call, "NRML", 65, 100)
    holder.kite.place_order(**market(call, -130, order_type="SL", trigger_price=20, price=18))

    asked = await holder.ask("plan exit", underlying="NIFTY")
    await asked.approve()

    assert not asked.review.warnings
    assert holder.wire.writes[0].method == "DELETE"
    assert (holder.position(future), holder.position(call), holder.live_orders()) == (0, 0, [])


async def test_a_stop_order_does_not_go_alone_once_the_trade_before_it_is_skipped(trader):
    trader.kite.set_position(TCS, "MIS", -10, 3200)
    asked = await trader.ask("orders basket", legs=[market(TCS, 10), stop_order(10)])

    trader.kite.place_order(**market(TCS, 10))

    await asked.approve_in_vain()
    assert not trader.wire.writes


@pytest.mark.parametrize("stop", [130, 195])
async def test_a_sale_of_calls_neither_overtakes_an_exit_nor_cuts_its_stop(trader, stop):
    future, call = long_future(trader), trader.option("CE", 26200)
    trigger = round(trader.kite.price(future)) - 500
    trader.kite.place_order(**stop_order(stop, trigger, future))

    await trader.do("orders basket", legs=[market(future, -65), market(call, -65)])

    assert (trader.position(future), trader.position(call)) == (65, -65)
    assert [it["quantity"] for it in trader.live_orders()] == [65]


@pytest.mark.parametrize(("legs", "stop"), [((-65, 65), 65), ((-130, 65), 0), ((65, -195), 0)])
async def test_a_stop_order_makes_way_for_a_sale_though_another_leg_buys(trader, legs, stop):
    future, held = long_future(trader), 130 + sum(legs)
    trader.kite.place_order(**stop_order(130, round(trader.kite.price(future)) - 500, future))
    asked = await trader.ask("orders basket", legs=[market(future, each) for each in legs])
    shown = asked.approval.assessment.shown

    await asked.approve()

    assert trader.position(future) == held
    assert sum(it["quantity"] for it in trader.live_orders()) == stop
    assert sum(shown.unprotected.values()) == held - stop


async def test_the_new_stop_of_a_roll_does_not_hold_back_the_exit(trader):
    old, new = trader.kite.contracts("NIFTY", "FUT")[:2]
    call, trigger = trader.option("CE", 26200), round(trader.kite.price(old)) - 500
    trader.kite.set_cash(10**7)
    trader.kite.set_position(old, "MIS", 65, trader.kite.price(old))
    trader.kite.set_position(call, "MIS", -65, trader.kite.price(call))
    trader.kite.place_order(**stop_order(65, trigger, old, "MIS"))

    await trader.do("plan roll", instrument=old, to=new, stop=trigger)

    assert (trader.position(old), trader.position(new)) == (0, 65)
    assert [f"NFO:{it['tradingsymbol']}" for it in trader.live_orders()] == [new]


async def test_the_rest_of_a_position_is_exited_only_once_its_cover_order_has_been(trader):
    trader.kite.place_order(**market("NSE:TCS", 10))
    trader.kite.place_order(**market("NSE:TCS", 10, variety="co", trigger_price=3100))
    asked = await trader.ask("plan exit", all=True)

    assert [step.after for step in asked.approval.assessment.shown.steps] == [set(), {0}]
    await asked.approve()
    assert (trader.position("NSE:TCS"), trader.live_orders()) == (0, [])
