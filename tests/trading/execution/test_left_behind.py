"""The person is told of a stop that an exit leaves behind, or the reverse, and of no other."""

import pytest

from tests.support.insights import break_down
from tests.support.scenes import TCS, long_future, positions_now, resting, stop_order
from tests.support.trader import limit, market, order_alert_form
from tests.support.waiting import eventually

INFY = "NSE:INFY"


async def left_behind(trader, title="A stop was left behind"):
    """What the person has been told of stops left behind, once every fill has been seen."""
    await trader.rig.core.trading.follower.refresh(trader.rig.account)
    await trader.at_rest()
    await trader.rig.core.trading.gate._announcer.stops_left_behind._tasks.finish()
    return [it.body for it in trader.person.notices if it.title == title]


async def freeze_positions(trader):
    trader.wire.reply("GET", "/portfolio/positions", body=await positions_now(trader), times=None)


async def test_exits_that_fill_together_share_their_readings(trader):
    await trader.rig.set_policy(max_order_value=None)
    shares = [TCS, INFY, "NSE:SBIN", "NSE:RELIANCE", "NSE:ITC"]
    prices = {it: round(trader.kite.price(it)) for it in shares}
    for share, price in prices.items():
        trader.kite.pin_price(share, price)
        trader.kite.set_position(share, "MIS", 10, price)
        trader.kite.place_order(**stop_order(10, price - 10, share))
    await trader.do("orders basket", legs=[resting(it, -10, at + 10) for it, at in prices.items()])
    trader.wire.forget()

    for share, price in prices.items():
        trader.kite.pin_price(share, price + 11)

    assert len(await left_behind(trader)) == len(shares)
    assert len(trader.wire.sent("GET", "/gtt")) <= 2


async def test_a_notice_of_trouble_counts_an_alert_as_a_stop(trader):
    trader.kite.set_position(INFY, "MIS", 100, 1500)
    trader.kite.add_alert(**order_alert_form(market(INFY, -100, market_protection=-1)))
    trader.kite.reject_next_order(INFY)

    await trader.approve_in_time(await trader.ask("orders place", **market(INFY, -100)))

    assert "You now hold: INFY 100." in await trader.notice("Order rejected")


async def test_a_notice_of_trouble_does_without_alerts_that_never_come(holder):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    holder.kite.reject_next_order(TCS)
    holder.wire.hang("GET", "/alerts", times=None)

    await holder.approve_in_time(asked)
    await holder.at_rest()

    assert "You now hold: TCS 100, no stop." in await holder.notice("Only partly done")


async def test_positions_are_not_believed_without_the_order_book(trader):
    future = long_future(trader, 25000)
    await trader.rig.set_policy(max_order_value=None)
    await trader.do("orders place", **resting(future, -130, 26500))
    await freeze_positions(trader)
    trader.kite.pin_price(future, 26501)
    trader.rig.core.trading.follower.ended_with_fills.connect(
        lambda _: break_down(trader.rig, "/orders")
    )

    (told,) = await left_behind(trader)
    assert "could not be read" in told


async def test_a_notice_of_trouble_gives_no_quantity_that_lags_a_fill(trader):
    future = long_future(trader, 25000)
    asked = await trader.ask("orders place", **market(future, -130))
    await freeze_positions(trader)

    await trader.approve_in_time(asked)
    await trader.at_rest()

    assert trader.position(future) == 0
    assert not any(f"{future[4:]} 130" in it.body for it in trader.person.notices)


@pytest.mark.parametrize(
    ("sales", "held"), [([100], "none"), ([40], "60"), ([50, 50], "none"), ([200], "100 short")]
)
async def test_a_stop_that_outlives_resting_exits_is_told_of_once(holder, sales, held):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    legs = [resting(TCS, -sold, 3300 + at) for at, sold in enumerate(sales)]
    await holder.do("orders basket", legs=legs)

    holder.kite.pin_price(TCS, 3305)

    (told,) = await left_behind(holder)
    assert told.startswith(f"You now hold: TCS {held}, with stops to sell 100.")


async def test_an_exit_shown_as_resting_that_fills_at_once_has_its_stop_told_of(holder):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    asked = await holder.ask("plan exit", instruments=[TCS], product="MIS", price=3220)
    holder.kite.pin_price(TCS, 3221)

    await asked.approve()

    assert (holder.position(TCS), len(await left_behind(holder))) == (0, 1)


@pytest.mark.parametrize("fault", [None, "/alerts", "/gtt", "lag"])
async def test_a_stop_that_was_cancelled_before_the_exit_filled_is_not_mentioned(holder, fault):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    await holder.do("orders place", **resting(TCS, -100, 3300))
    await holder.do("plan cancel", order_ids=[holder.live_orders()[0]["order_id"]])
    if fault == "lag":
        await freeze_positions(holder)
    elif fault:
        break_down(holder.rig, fault)

    holder.kite.pin_price(TCS, 3301)

    assert not await left_behind(holder)
    assert "Order filled" in holder.titles()


async def test_a_stop_entry_on_the_other_side_is_not_a_stop_left_behind(holder):
    holder.kite.place_order(**stop_order(60))
    holder.kite.place_order(**market(TCS, 50, order_type="SL", trigger_price=3400, price=3410))
    await holder.do("orders place", **resting(TCS, -40, 3300))

    holder.kite.pin_price(TCS, 3301)

    assert (holder.position(TCS), await left_behind(holder)) == (60, [])


@pytest.mark.parametrize(("stopped", "notices"), [(100, 1), (60, 0)])
async def test_a_holdings_stop_is_told_of_if_a_resting_sale_leaves_it_too_large(
    trader, stopped, notices
):
    trader.kite.add_gtt(INFY, [1400], quantity=stopped)
    await trader.do("orders place", **resting(INFY, -40, 1550) | {"product": "CNC"})

    trader.kite.pin_price(INFY, 1551)

    told = (
        "You now hold: INFY 60, with stops to sell 100. They could be refused when needed, so "
        "cancel or reduce them."
    )
    assert await left_behind(trader) == [told] * notices


@pytest.mark.parametrize(("stopped", "notices"), [(100, 1), (50, 0)])
async def test_a_resting_exit_is_told_of_if_its_stop_leaves_it_too_large(holder, stopped, notices):
    await holder.rig.set_policy(max_order_value=None)
    await holder.do("orders place", **stop_order(stopped, 3100))
    await holder.do("orders place", **resting(TCS, -50, 3300))

    holder.kite.pin_price(TCS, 3100)

    told = (
        "You now hold: TCS none, with an order to sell 50 still resting. It could open a new "
        "position, so cancel or reduce it."
    )
    assert await left_behind(holder, "An exit was left behind") == [told] * notices
    assert holder.position(TCS) == 100 - stopped


async def test_a_ladder_of_exits_is_not_left_behind_by_its_first_fill(holder):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    for price in (3300, 3400):
        await holder.do("orders place", **resting(TCS, -50, price))

    holder.kite.pin_price(TCS, 3301)

    assert await left_behind(holder, "An exit was left behind") == []
    assert holder.position(TCS) == 50


async def test_a_holdings_stop_is_not_blamed_on_another_leg_that_rests(holder):
    holder.kite.place_order(**stop_order(100))
    holder.kite.add_gtt("NSE:INFY", [1400], quantity=100)
    await holder.rig.set_policy(max_order_value=None)
    await holder.do("orders basket", legs=[resting(TCS, -100, 3300), limit()])

    holder.kite.pin_price("NSE:INFY", 1449)

    assert (holder.position("NSE:INFY"), await left_behind(holder)) == (10, [])


async def test_a_gtt_that_goes_with_a_repriced_exit_is_not_said_to_be_left(trader):
    future = long_future(trader, 25000)
    await trader.rig.set_policy(max_order_value=None)
    placed = await trader.do("orders place", **resting(future, -130, 26500))

    asked = await trader.ask("orders modify", order_id=placed["order_id"], order_type="MARKET")
    await trader.approve_in_time(asked)

    assert (await left_behind(trader), trader.active_gtts()) == ([], [])


async def test_stops_that_cannot_be_read_after_the_exit_are_not_taken_to_be_gone(trader):
    future = long_future(trader, 25000)
    await trader.rig.set_policy(max_order_value=None)
    await trader.do("orders place", **resting(future, -130, 26500))
    break_down(trader.rig, "/gtt")

    trader.kite.pin_price(future, 26501)

    (told,) = await left_behind(trader)
    assert "could not be read" in told


async def test_it_is_told_while_another_leg_still_waits_for_its_own_stop(holder):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    legs = [resting(TCS, -100, 3300), resting(INFY, 10, 1450), stop_order(10, 1400, INFY)]
    await holder.approve_in_time(await holder.ask("orders basket", legs=legs))

    holder.kite.pin_price(TCS, 3301)

    await holder.in_time(lambda: "A stop was left behind" in holder.titles())
    assert (holder.position(TCS), holder.position(INFY)) == (0, 0)


@pytest.mark.parametrize("other_orders", [0, 1])
@pytest.mark.parametrize(("mode", "notices"), [("cancel", 1), ("exit", 0)])
async def test_a_part_filled_exit_that_a_plan_ends_is_judged_by_what_the_plan_leaves(
    holder, mode, notices, other_orders
):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    for _ in range(other_orders):
        holder.kite.place_order(**resting(INFY, 10, 1450))
    holder.kite.hold_next_order(TCS)
    placed = await holder.do("orders place", **resting(TCS, -100, 3300))
    holder.kite.fill_order(placed["order_id"], 40)

    await holder.approve_in_time(await holder.ask(f"plan {mode}", all=True))

    assert len(await left_behind(holder)) == notices
    assert (holder.position(TCS), len(holder.live_orders())) == (60 * notices, notices)


async def test_positions_that_lag_the_fill_are_not_believed(holder):
    holder.kite.place_order(**stop_order(100))
    await holder.rig.set_policy(max_order_value=None)
    await holder.do("orders place", **resting(TCS, -100, 3300))
    await freeze_positions(holder)

    holder.kite.pin_price(TCS, 3301)

    (told,) = await left_behind(holder)
    assert "could not be read" in told


async def test_an_alert_that_serves_as_the_stop_is_told_of(trader):
    trader.kite.set_position(INFY, "MIS", 100, 1500)
    trader.kite.add_alert(**order_alert_form(market(INFY, -100, market_protection=-1)))
    await trader.rig.set_policy(max_order_value=None)
    await trader.do("plan exit", instruments=[INFY], product="MIS", price=1550)

    trader.kite.pin_price(INFY, 1551)

    (told,) = await left_behind(trader)
    assert told.startswith("You now hold: INFY none, with stops to sell 100.")


async def test_a_fill_during_the_reading_for_another_is_not_missed(holder):
    holder.kite.place_order(**stop_order(60))
    await holder.rig.set_policy(max_order_value=None)
    await holder.do("orders basket", legs=[resting(TCS, -40, 3300), resting(TCS, -60, 3310)])
    follower, slow = holder.rig.core.trading.follower, holder.wire.hang("GET", "/gtt")
    holder.kite.pin_price(TCS, 3301)
    before = holder.wire.reply("GET", "/portfolio/positions", body=await positions_now(holder))
    await follower.refresh(holder.rig.account)
    await eventually(lambda: slow.hits and before.hits)

    holder.kite.pin_price(TCS, 3311)
    await follower.refresh(holder.rig.account)
    slow.release()

    (told,) = await left_behind(holder)
    assert told.startswith("You now hold: TCS none, with stops to sell 60.")


@pytest.mark.parametrize(
    ("old_gtts", "sold", "new_gtt", "is_told"),
    [((), 130, 130, True), ((25000,), 65, 130, True), ((), 65, 130, True), ((), 65, 65, False)],
)
async def test_a_gtt_set_since_the_exit_was_shown_is_told_of_unless_it_fits(
    trader, old_gtts, sold, new_gtt, is_told
):
    future = long_future(trader, *old_gtts)
    asked = await trader.ask("orders place", **market(future, -sold))
    trader.kite.add_gtt(future, [24000], quantity=new_gtt, product="NRML")

    await trader.approve_in_time(asked)

    told = await left_behind(trader, "A trigger was left behind")
    assert [future[4:] in body for body in told] == [True] * is_told


async def test_an_alert_set_since_the_exit_was_shown_is_told_of(trader):
    trader.kite.set_position(INFY, "MIS", 100, 1500)
    asked = await trader.ask("orders place", **market(INFY, -100))
    trader.kite.add_alert(**order_alert_form(market(INFY, -100, market_protection=-1)))

    await trader.approve_in_time(asked)

    assert "INFY" in await trader.notice("A trigger was left behind")
