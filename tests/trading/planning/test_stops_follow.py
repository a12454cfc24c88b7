"""Stops go with the position that they protect."""

import pytest

from tests.support.assistant import value_of
from tests.support.scenes import TCS, long_future, stop_order
from tests.support.trader import STOP_GTT, code_of, market, order_alert
from tests.support.waiting import eventually


@pytest.fixture
def future(trader):
    return long_future(trader, 25000)


async def test_an_exit_takes_its_gtt_with_it(trader, future):
    asked = await trader.ask("orders place", **market(future, -130))
    assert "Delete GTT" in asked.text
    assert not asked.review.warnings
    result = await asked.approve(typed="")

    trader.kite.pin_price(future, 24900)
    assert (trader.position(future), trader.active_gtts()) == (0, [])
    assert result["stops"][0].endswith("done")
    assert [notice.title for notice in trader.person.notices] == ["Plan done"]


async def test_a_part_exit_resizes_it(trader, future):
    await trader.do("orders place", **market(future, -65))

    assert (trader.position(future), trader.active_gtts()) == (65, [65])


async def test_sales_of_holdings_resize_each_ones_gtt(trader):
    shares = {"NSE:TCS": 3000, "NSE:ITC": 380, "NSE:SBIN": 700}
    for share, trigger in shares.items():
        trader.kite.set_holding(share, 20, trigger)
        trader.kite.add_gtt(share, [trigger], quantity=20)

    await trader.do("orders basket", legs=[market(share, -5, "CNC") for share in shares])

    assert trader.active_gtts() == [15, 15, 15]


async def test_a_stop_is_not_left_on_pledged_shares_that_it_did_not_cover(trader):
    trader.kite.set_holding("NSE:ITC", 100, 380, pledged=200)
    trader.kite.add_gtt("NSE:ITC", [380], quantity=100)

    await trader.do("orders place", **market("NSE:ITC", -60, "CNC"))

    assert trader.active_gtts() == [40]


async def test_keep_stops_leaves_it_and_warns(trader, future):
    asked = await trader.ask("orders place", **market(future, -130, keep_stops=True))

    assert "could open a new position" in asked.text
    await asked.approve()
    assert trader.active_gtts() == [130]


async def test_the_gtt_stays_if_the_exit_is_rejected(trader, future):
    trader.kite.reject_next_order(future)

    await trader.do("orders place", **market(future, -130))

    assert (trader.position(future), trader.active_gtts()) == (130, [130])
    assert " 130" in await trader.notice("Order rejected")


async def test_the_gtt_goes_whenever_the_exit_fills(trader, future):
    trader.kite.hold_next_order(future)
    asked = await trader.ask("orders place", **market(future, -130))
    asked.question.approve()
    await trader.in_time(asked.call.done)
    assert value_of(asked.call.result())["stops"][0].endswith("not sent yet")

    trader.clock.advance(3600)
    trader.kite.fill_order(trader.rig.orders()[0]["order_id"])

    await trader.in_time(lambda: not trader.active_gtts())


async def test_the_gtt_still_goes_if_the_person_closed_the_position_in_kite(trader, future):
    asked = await trader.ask("orders place", **market(future, -130))

    trader.kite.place_order(**market(future, -130))

    assert "was not sent" in await asked.approve_in_vain()
    assert (trader.position(future), trader.active_gtts()) == (0, [])


async def test_an_exit_that_would_rest_beside_a_stop_is_new_exposure(trader, future):
    target = market(future, -130, order_type="LIMIT", price=26500)
    assert "two-leg GTT" in (await trader.call("orders preview", **target))["warnings"][0]

    await trader.rig.set_policy(max_order_value=1000)

    assert code_of(await trader.refusal("orders place", **target)) == "limit_exceeded"


async def test_a_stop_order_is_cancelled_just_before_its_exit_past_any_cap(holder):
    holder.kite.place_order(**stop_order(100))

    await (await holder.ask("orders place", **market(TCS, -100))).approve(typed="")

    assert [write.method for write in holder.wire.writes] == ["DELETE", "POST"]
    assert (holder.position(TCS), holder.live_orders()) == (0, [])


async def test_the_nearest_stop_is_kept_for_what_is_left(holder):
    holder.kite.place_order(**stop_order(50, 3000))
    holder.kite.place_order(**stop_order(50, 3100))

    await holder.do("orders place", **market(TCS, -70))

    assert [(it["quantity"], it["trigger_price"]) for it in holder.live_orders()] == [(30, 3100)]
    assert holder.position(TCS) == 30


async def test_a_stop_that_fires_as_it_is_cancelled_is_not_followed_by_a_short(holder):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    cancelling = holder.wire.hang("DELETE", "/orders")
    asked.question.approve()
    await eventually(lambda: holder.wire.writes)

    holder.kite.pin_price(TCS, 3095)
    cancelling.release()

    assert "was not sent" in await asked.error()
    assert holder.position(TCS) == 0


async def test_a_stop_stays_if_its_exit_would_be_held_back(trader):
    long, short = trader.option("CE", 26500), trader.option("CE", 26200)
    trader.kite.set_position(long, "NRML", 65, 40)
    trader.kite.place_order(**market(long, -65, order_type="SL", trigger_price=2, price=1))
    asked = await trader.ask("orders place", **market(long, -65))

    trader.kite.place_order(**market(short, -65))

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not trader.wire.writes


@pytest.mark.parametrize("mishap", ["hold_next_order", "reject_next_order"])
async def test_an_exit_that_leaves_the_position_bare_is_offered_again(holder, mishap):
    holder.kite.place_order(**stop_order(100))
    getattr(holder.kite, mishap)(TCS)
    holder.person.accepts_offers = True
    asked = await holder.ask("orders place", **market(TCS, -100))
    asked.question.approve()

    await holder.in_time(lambda: len(holder.person.questions) == 2)
    await eventually(lambda: any("no stop" in it.body for it in holder.person.notices))
    (await holder.person.next_question()).approve()

    await eventually(lambda: len(holder.wire.writes) == 3)
    assert holder.wire.writes[-1].fields["order_type"] == "MARKET"
    await asked.call


async def resting_entry(trader):
    entry = market(TCS, 20, order_type="LIMIT", price=3150)
    result = await trader.do("orders basket", legs=[entry, stop_order(20)])
    assert [leg["state"] for leg in result["legs"]] == ["resting", "waiting"]
    return result["legs"][0]["order_id"]


async def test_a_stop_for_a_resting_entry_is_sent_for_what_filled(trader):
    order_id = await resting_entry(trader)

    trader.kite.fill_order(order_id, 8)
    await trader.in_time(lambda: trader.person.notices)
    assert "8 have filled" in await trader.notice("Part filled, with no stop yet")
    trader.cancel_in_kite(order_id)

    (stop,) = await trader.in_time(trader.live_orders)
    assert (stop["order_type"], stop["quantity"]) == ("SL", 8)


async def test_an_entry_left_without_its_stop_is_announced_after_a_restart(trader):
    order_id = await resting_entry(trader)

    await trader.rig.stop()
    trader.kite.fill_order(order_id)
    await trader.rig.start()

    assert "TCS 20, no stop" in await trader.notice("Only partly done")
    assert len(trader.wire.writes) == 1


async def test_a_stop_needs_no_typing_and_passes_caps_unless_it_is_as_good_as_a_sale(holder):
    holder.kite.set_holding("NSE:INFY", 500, 1200)

    for trigger, must_type in [(1400, None), (1490, ("quantity", 500))]:
        terms = {"quantity": 500, "trigger_value": trigger, "limit_price": trigger - 5}
        asked = await holder.ask("gtt place", **STOP_GTT | terms)
        assert asked.approval.must_type == must_type
        await asked.decline()


async def test_cover_for_a_naked_short_passes_caps(holder):
    holder.kite.set_position(holder.option("PE", 25800), "NRML", -65, 100)
    wing = holder.option("PE", 25500)

    assert code_of(await holder.refusal("orders place", **market(wing, 130))) == "limit_exceeded"
    await holder.do("orders place", **market(wing, 65))


async def test_deleting_a_trailing_stop_that_has_risen_is_warned_of(trader):
    trader.kite.set_holding("NSE:INFY", 10, 1200)
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400], trailing_points=20, quantity=10)
    trader.kite.pin_price("NSE:INFY", 1700)
    (gtt,) = trader.kite.gtts()
    gtt["condition"]["trigger_values"], gtt["orders"][0]["price"] = [1600], 1600
    trader.wire.reply("GET", f"/gtt/triggers/{trigger_id}", body={"data": gtt})
    trader.wire.reply("GET", "/gtt/triggers", body={"data": [gtt]}, times=None)

    asked = await trader.ask("gtt delete", trigger_id=trigger_id)
    assert "removes a stop-loss" in asked.text
    assert "falls to" in asked.text
    await asked.decline()


async def test_deleting_a_stop_loss_alert_is_warned_of(trader):
    trader.kite.set_holding("NSE:INFY", 10, 1200)
    made = await trader.do("alerts create", **order_alert(market("NSE:INFY", -10, "CNC")))

    asked = await trader.ask("alerts delete", uuids=[made["alert"]["uuid"]])

    assert "removes a stop-loss" in asked.text
    await asked.decline()


async def test_cancelling_a_stop_that_protects_nothing_raises_no_alarm(trader):
    asked = await trader.ask("orders cancel", order_id=trader.kite.place_order(**stop_order(5)))

    assert not asked.review.warnings
    await asked.approve()


async def test_stops_on_short_options_are_described_by_the_loss_if_they_fire(trader):
    legs = []
    for option in (trader.option("CE", 26200), trader.option("PE", 25800)):
        trader.kite.pin_price(option, 100)
        trader.kite.set_position(option, "NRML", -65, 100)
        legs.append(market(option, 65, order_type="SL", trigger_price=200, price=204))

    preview = await trader.call("orders preview", legs=legs)

    assert preview["warnings"] == []
    assert "Max profit" not in preview["context"]
    assert preview["context"]["Loss if stopped"].startswith("₹13,000.00")
    assert preview["context"]["Loss if the stop slips"].startswith("₹13,520.00")


@pytest.mark.parametrize("target", [40, 100])
async def test_a_stop_stays_if_a_new_target_leaves_its_exit_no_room(holder, target):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))

    holder.kite.place_order(**market(TCS, -target, order_type="LIMIT", price=3300))

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not holder.wire.writes


async def test_a_stop_makes_way_for_an_exit_in_two_parts(holder):
    holder.kite.place_order(**stop_order(100))

    await holder.do("orders basket", legs=[market(TCS, -60), market(TCS, -40)])

    assert (holder.position(TCS), holder.live_orders()) == (0, [])


async def test_a_gtt_stays_for_what_is_held_though_the_gtts_cannot_be_read(trader, future):
    asked = await trader.ask("orders place", **market(future, -130))

    trader.kite.place_order(**market(future, 65))
    trader.wire.reply("GET", "/gtt", body={"data": None}, times=None)
    await asked.approve()

    assert (trader.position(future), trader.active_gtts()) == (65, [65])


async def test_a_stop_that_may_never_have_reached_kite_does_not_replace_a_gtt(trader, future):
    trader.wire.drop("POST", "/orders")
    stop = market(future, -130, order_type="SL", trigger_price=25500, price=25400)
    await trader.do_in_vain("orders place", **stop)
    trader.kite.reject_next_order(future)

    await trader.do("orders place", **market(future, -130))

    assert (trader.position(future), trader.active_gtts()) == (130, [130])


async def test_a_gtt_that_was_just_set_and_deleted_does_not_stand_in_the_way_of_another(holder):
    holder.kite.set_holding("NSE:INFY", 10, 1200)
    placed = await holder.do("gtt place", **STOP_GTT)
    await holder.do("gtt delete", trigger_id=placed["trigger_id"])
    holder.rig.kite.call(lambda kite: kite.account.gtts.clear())  # Kite need not list it at all

    again = await holder.ask("gtt place", **STOP_GTT | {"trigger_value": 1410})
    shown = again.approval.assessment.shown
    assert not shown.before.pending(shown.effects[0].orders[0].slot)
    await again.approve()

    assert holder.active_gtts() == [10]


async def test_only_one_resting_purchase_passes_caps_as_cover_for_a_short(holder):
    holder.kite.set_position(holder.option("PE", 25800), "NRML", -65, 100)
    wing = holder.option("PE", 25500)
    await holder.do("orders place", **market(wing, 65, order_type="LIMIT", price=2))

    again = market(wing, 65, order_type="LIMIT", price=3)
    assert code_of(await holder.refusal("orders place", **again)) == "limit_exceeded"


async def test_a_plan_that_went_wrong_before_its_last_step_is_not_then_called_done(trader, future):
    trader.kite.hold_next_order(future)
    trader.kite.reject_next_order(TCS)
    asked = await trader.ask("orders basket", legs=[market(future, -130), market(TCS, 1)])
    asked.question.approve()
    await trader.in_time(lambda: trader.person.notices)

    trader.kite.fill_order(trader.live_orders()[0]["order_id"])
    await trader.in_time(asked.approval.finished.is_set)

    assert "1 of 3 steps did not happen" in await trader.notice("Plan ended")
    assert not trader.active_gtts()
    await asked.call


async def test_a_stop_that_a_restart_dropped_is_announced_though_nothing_has_filled(trader):
    await resting_entry(trader)

    await trader.rig.restart()

    assert "1 of 2 steps did not happen" in await trader.notice("Only partly done")


async def test_an_intraday_target_beside_a_stop_is_not_advised_to_use_a_gtt(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 100, 3200)
    trader.kite.place_order(
        **market("NSE:TCS", -100, order_type="SL", trigger_price=3100, price=3090)
    )
    target = market("NSE:TCS", -100, order_type="LIMIT", price=3300)

    warnings = " ".join((await trader.call("orders preview", **target))["warnings"])

    assert "Its stop could fill as well" in warnings
    assert "GTT" not in warnings


async def test_a_stop_that_may_never_have_reached_kite_is_not_shown_as_protection(trader, future):
    trader.wire.drop("POST", "/orders")
    stop = market(future, -130, order_type="SL", trigger_price=25500, price=25400)
    await trader.do_in_vain("orders place", **stop)
    [gtt] = trader.rig.kite.call(lambda kite: list(kite.account.gtts))

    asked = await trader.ask("gtt delete", trigger_id=gtt)

    assert asked.approval.assessment.shown.effects[0].unprotects == 130
    await asked.decline()
