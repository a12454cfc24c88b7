"""What was shown is what happens, whatever the account does between the dialog and the wire."""

import pytest

from tests.support.assistant import value_of
from tests.support.scenes import long_future, stop_order
from tests.support.trader import STOP_GTT, code_of, limit, market, order_alert
from tests.support.waiting import eventually


async def test_a_small_exit_is_not_sent_once_the_person_has_closed_the_position_in_kite(trader):
    call = trader.option("CE", 26500)
    trader.kite.set_position(call, "NRML", 650, 20)
    asked = await trader.ask("orders place", **market(call, -650))

    trader.kite.place_order(**market(call, -650))

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not trader.wire.writes
    assert trader.position(call) == 0


async def test_a_short_is_held_back_if_its_hedge_was_cut_down_in_kite(trader):
    hedge, short = trader.option("PE", 25500), trader.option("PE", 25800)
    trader.kite.set_cash(10_000_000)
    trader.kite.hold_next_order(hedge)
    resting = market(hedge, 650, order_type="LIMIT", price=round(trader.kite.price(hedge)))
    asked = await trader.ask("orders basket", legs=[resting, market(short, -650)])
    asked.question.approve()
    (order,) = await eventually(trader.rig.orders)

    trader.modify_in_kite(order["order_id"], quantity=65)
    if trader.position(hedge) == 0:
        trader.kite.fill_order(order["order_id"])

    assert value_of(await asked.call)["status"] == "incomplete"
    assert (trader.position(hedge), trader.position(short)) == (65, 0)


async def test_a_short_is_held_back_if_its_hedge_reads_complete_with_nothing_filled(trader):
    hedge, short = trader.option("PE", 25500), trader.option("PE", 25800)
    trader.kite.hold_next_order(hedge)
    asked = await trader.ask("orders basket", legs=[market(hedge, 65), market(short, -65)])
    asked.question.approve()
    (order,) = await eventually(trader.rig.orders)

    listed = {"data": [order | {"status": "COMPLETE"}]}
    trader.wire.reply("GET", "/orders", body=listed, times=None)

    assert value_of(await asked.call)["status"] == "incomplete"
    assert trader.position(short) == 0


async def test_without_quotes_an_intraday_order_is_valued_by_price_not_by_margin(make_trader):
    trader = await make_trader(free_plan=True, policy={"max_order_value": 100_000})
    trader.kite.clear_holdings()

    refusal = await trader.refusal("orders place", **market("NSE:INFY", 330))

    assert code_of(refusal) == "limit_exceeded"
    assert "₹4,95,000" in refusal


async def test_without_any_price_the_value_is_unknown(make_trader):
    trader = await make_trader(free_plan=True)

    preview = await trader.call("orders preview", **market(trader.future("NIFTY"), 65))

    assert (preview["value"], preview["needs_typed_confirmation"]) == (None, True)


async def test_a_modifications_headline_has_the_change(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))

    asked = await trader.ask("orders modify", order_id=order_id, quantity=60)

    assert asked.review.headline == "Change INFY order: 10 → 60 shares"
    await asked.decline()


async def test_an_exit_shrinks_to_what_is_left_and_says_so(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 100, 3200)
    asked = await trader.ask("orders place", **market("NSE:TCS", -100))

    trader.kite.place_order(**market("NSE:TCS", -60))
    result = await asked.approve()

    assert (result["quantity"], result["approved_quantity"]) == (40, 100)
    assert trader.position("NSE:TCS") == 0
    assert "cut from 100" in await eventually(lambda: "".join(map(str, trader.person.notices)))


async def test_a_waiting_exit_counts_against_the_next(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    first = await trader.ask("orders place", **market("NSE:TCS", -10))

    second = await trader.call("orders preview", **market("NSE:TCS", -5))

    assert "Other orders already close" in second["warnings"][0]
    await first.decline()


async def test_a_fill_that_the_positions_have_not_caught_up_with_is_not_missed(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    asked = await trader.ask("orders place", **market("NSE:TCS", -10))
    before = await trader.rig.account.kite.positions()

    trader.kite.place_order(**market("NSE:TCS", -10))
    trader.wire.reply("GET", "/portfolio/positions", body={"data": before})

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert trader.position("NSE:TCS") == 0


async def test_unwinding_a_spread_opens_nothing_if_its_long_leg_is_closed_in_kite(trader):
    long, short = trader.option("PE", 25500), trader.option("PE", 25800)
    trader.kite.set_position(long, "NRML", 65, 40)
    trader.kite.set_position(short, "NRML", -65, 100)
    trader.kite.hold_next_order(short)
    asked = await trader.ask("orders basket", legs=[market(long, -65), market(short, 65)])
    asked.question.approve()
    (order,) = await eventually(trader.rig.orders)

    trader.kite.place_order(**market(long, -65))
    trader.kite.fill_order(order["order_id"])

    assert value_of(await asked.call)["status"] == "incomplete"
    assert (trader.position(long), trader.position(short)) == (0, 0)


async def test_a_short_is_held_back_if_the_cover_that_was_shown_is_sold_in_kite(trader):
    long, short = trader.option("CE", 26500), trader.option("CE", 26200)
    trader.kite.set_position(long, "NRML", 65, 40)
    asked = await trader.ask("orders place", **market(short, -65))

    trader.kite.place_order(**market(long, -65))

    assert "less cover" in await asked.approve_in_vain()
    assert trader.position(short) == 0


async def test_a_short_sale_goes_before_its_stop(trader):
    stop = market("NSE:TCS", 10, order_type="SL", trigger_price=3300, price=3310)

    result = await trader.do("orders basket", legs=[stop, market("NSE:TCS", -10)])

    assert [leg["state"] for leg in result["legs"]] == ["resting", "filled"]
    assert [it.fields["transaction_type"] for it in trader.wire.writes] == ["SELL", "BUY"]


async def test_a_future_that_covers_a_short_put_stays_if_the_put_is_not_closed(trader):
    put, future = trader.option("PE", 25800), trader.future("NIFTY")
    trader.kite.set_position(put, "NRML", -65, 100)
    trader.kite.set_position(future, "NRML", -65, 26000)
    trader.kite.reject_next_order(put)

    await trader.do("orders basket", legs=[market(future, 65), market(put, 65)])

    assert (trader.position(put), trader.position(future)) == (-65, -65)


async def test_both_legs_of_an_after_market_spread_go_hedge_first(trader):
    legs = [
        market(option, quantity, variety="amo", order_type="LIMIT", price=price)
        for option, quantity, price in [
            (trader.option("PE", 25800), -65, 900),
            (trader.option("PE", 25500), 65, 1),
        ]
    ]
    asked = await trader.ask("orders basket", legs=legs)

    assert "go together" in asked.text
    assert (await asked.approve())["status"] == "sent"
    assert [it.fields["transaction_type"] for it in trader.wire.writes] == ["BUY", "SELL"]


async def test_a_sale_goes_before_the_purchase_that_needs_its_money(trader):
    trader.kite.set_holding("NSE:TCS", 20, 3000)
    trader.kite.set_cash(1000)

    legs = [market("NSE:INFY", 20, "CNC"), market("NSE:TCS", -20, "CNC")]
    result = await trader.do("orders basket", legs=legs)

    assert [leg["state"] for leg in result["legs"]] == ["filled", "filled"]


async def test_an_entry_with_a_stop_order_and_a_target_order_is_refused(trader):
    stop = market("NSE:INFY", -85, order_type="SL", trigger_price=1480, price=1475)
    target = market("NSE:INFY", -85, order_type="LIMIT", price=1540)

    error = await trader.refusal("orders basket", legs=[market("NSE:INFY", 85), stop, target])

    assert "two-leg GTT" in error
    assert "cover order" in error


async def test_a_price_that_rises_is_redrawn_and_not_sent_past_the_cap(make_trader):
    trader = await make_trader(policy={"max_order_value": 100_000})
    asked = await trader.ask("orders place", **market("NSE:INFY", 65, "CNC"))
    asked.approval.assessment.keep_fresh()

    trader.kite.pin_price("NSE:INFY", 1575)
    await trader.in_time(lambda: "INFY has risen 5.0%" in asked.question.text)

    assert "₹1,02,375.00" in asked.question.text
    assert code_of(await asked.approve_in_vain()) == "limit_exceeded"


@pytest.mark.parametrize(
    ("policy", "now", "code"),
    [
        ({}, 1575, "parameters_changed"),
        ({"max_order_value": 98_000}, 1515, "limit_exceeded"),
        ({"type_to_confirm_above": 98_000}, 1515, "not_confirmed"),
    ],
)
async def test_a_rise_that_was_not_shown_holds_a_purchase_back(make_trader, policy, now, code):
    trader = await make_trader(policy=policy)
    asked = await trader.ask("orders place", **market("NSE:INFY", 65, "CNC"))

    trader.kite.pin_price("NSE:INFY", now)
    trader.clock.advance(3)

    assert code_of(await asked.approve_in_vain()) == code
    assert not trader.wire.writes


async def test_a_move_in_price_neither_disarms_nor_holds_back_an_exit(trader):
    trader.kite.set_position("NSE:TCS", "MIS", -100, 3200)
    asked = await trader.ask("orders place", **market("NSE:TCS", 100))
    asked.approval.assessment.keep_fresh()

    trader.kite.pin_price("NSE:TCS", 3520)
    await trader.in_time(lambda: "₹3,520.00" in asked.question.text)

    assert asked.approval.assessment.revision == 0
    await asked.approve(typed="")
    assert trader.position("NSE:TCS") == 0


async def test_an_open_dialog_never_turns_an_exit_into_an_entry(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    asked = await trader.ask("orders place", **market("NSE:TCS", -10))
    asked.approval.assessment.keep_fresh()

    trader.kite.place_order(**market("NSE:TCS", -10))
    await trader.in_time(lambda: "Nothing is left to exit" in asked.question.text)

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert trader.position("NSE:TCS") == 0


async def test_a_basket_of_one_is_confirmed_by_its_quantity(trader):
    asked = await trader.ask("orders basket", legs=[market("NSE:TCS", 10_000)])

    assert asked.approval.must_type == ("quantity", 10_000)
    await asked.decline()


@pytest.mark.parametrize(
    ("what", "again"),
    [
        ("orders place", limit(tag="another")),
        ("orders place", limit(autoslice=True)),
        ("orders basket", {"legs": [market("NSE:TCS", 1), limit()]}),
    ],
)
async def test_a_repeat_is_recognised_however_it_is_dressed(trader, what, again):
    await trader.do("orders place", **limit())

    asked = await trader.ask(what, **again)

    assert "The same request" in asked.text
    assert asked.approval.must_type
    await asked.decline()


async def test_a_stop_gtt_that_could_not_fill_is_refused(trader):
    error = await trader.refusal("gtt place", **STOP_GTT | {"limit_price": 1490})

    assert "could not fill" in error


async def test_an_alert_whose_condition_holds_is_shown_as_trading_now(trader):
    asked = await trader.ask("alerts create", **order_alert(limit()) | {"rhs_constant": 1600})

    assert "placed at once" in asked.text
    await asked.decline()


async def test_a_new_condition_for_an_alerts_orders_counts_against_the_caps(trader):
    uuid = (await trader.do("alerts create", **order_alert(limit())))["alert"]["uuid"]
    await trader.rig.set_policy(max_order_value=1000)

    error = await trader.refusal("alerts modify", uuids=[uuid], rhs_constant=1600)

    assert code_of(error) == "limit_exceeded"


async def test_a_roll_that_outlives_its_wing_is_warned_of(trader):
    wing, short = trader.option("PE", 25500), trader.option("PE", 25800)
    later = trader.kite.contracts("NIFTY", "PE", 25800)[2]
    trader.kite.set_position(wing, "NRML", 65, 40)
    trader.kite.set_position(short, "NRML", -65, 100)

    preview = await trader.call("orders preview", legs=[market(short, 65), market(later, -65)])

    assert any("loses its cover" in warning for warning in preview["warnings"])
    assert "₹0.00" not in preview["context"]["Final margin"]


async def test_selling_more_shares_than_are_held_is_warned_of(trader):
    trader.kite.set_holding("NSE:TCS", 12, 3000)

    preview = await trader.call("orders preview", **market("NSE:TCS", -99, "CNC"))

    assert preview["warnings"] == ["It sells 99 TCS, but only 12 are held as CNC."]


async def test_a_gtt_is_valued_at_its_own_price(trader):
    terms = {"quantity": 120, "trigger_value": 1275, "limit_price": 1270}
    asked = await trader.ask("gtt place", **STOP_GTT | terms)

    assert asked.context["Value"] == "₹1,52,400.00"
    await asked.decline()


async def test_each_slice_is_charged_for(trader):
    option = trader.option("CE", 26500)
    size = trader.rig.account.catalog.index.find(*option.split(":")).freeze_quantity // 65 * 65

    async def charges(quantity):
        preview = await trader.call("orders preview", **market(option, quantity, autoslice=True))
        return float(preview["context"]["Charges"].strip("₹").replace(",", ""))

    assert await charges(10 * size) == pytest.approx(10 * await charges(size), abs=0.1)


async def test_the_part_of_a_basket_that_did_not_go_is_given_back(make_trader):
    trader = await make_trader(policy={"max_daily_value": 100_000})
    trader.kite.reject_next_order("NSE:TCS")

    await trader.do("orders basket", legs=[limit(), market("NSE:TCS", 10)])

    await eventually(lambda: trader.rig.account.policy_store.used_today == 14_500)


async def test_a_series_suffix_does_not_hide_an_exit(make_trader):
    trader = await make_trader(untidy=True, policy={"max_order_value": 0})

    asked = await trader.ask("orders place", **market("NSE:MINDSPACE-RR", -50, "CNC"))

    assert asked.context["Shares after"] == "None (50 now)"
    await asked.approve()


async def test_what_is_left_of_a_partly_pledged_holding_is_still_an_exit(make_trader):
    trader = await make_trader(policy={"max_order_value": 0})
    trader.kite.set_holding("NSE:ITC", 100, 380, pledged=10)
    trader.kite.place_order(**market("NSE:ITC", -40, "CNC"))

    await trader.do("orders place", **market("NSE:ITC", -60, "CNC"))

    assert trader.position("NSE:ITC") == -100


async def test_a_short_is_held_back_if_it_loses_cover_beside_one_that_had_none(trader):
    long, short = trader.option("CE", 26500), trader.option("CE", 26200)
    trader.kite.set_cash(10_000_000)
    trader.kite.set_position(long, "NRML", 65, 40)
    trader.kite.set_position(short, "NRML", -65, 100)
    asked = await trader.ask("orders place", **market(short, -65))

    trader.kite.place_order(**market(long, -65))

    assert "less cover" in await asked.approve_in_vain()
    assert trader.position(short) == -65


async def test_what_an_open_dialog_has_come_to_show_as_an_exit_stays_one(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    target = trader.kite.place_order(**market("NSE:TCS", -10, order_type="LIMIT", price=3300))
    asked = await trader.ask("orders place", **market("NSE:TCS", -10))
    asked.approval.assessment.keep_fresh()
    trader.cancel_in_kite(target)
    await trader.in_time(lambda: asked.approval.assessment.exposure.gets_out)

    asked.approval.assessment.freeze()
    trader.kite.place_order(**market("NSE:TCS", -10))

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert trader.position("NSE:TCS") == 0


async def test_a_second_stop_becomes_protection_once_the_first_is_deleted_in_kite(trader):
    future = long_future(trader)
    trigger = round(trader.kite.price(future)) - 500
    first = trader.kite.add_gtt(future, [trigger], quantity=130, product="NRML")
    asked = await trader.ask("orders place", **stop_order(130, trigger, future))
    assessment = asked.approval.assessment
    assessment.keep_fresh()
    assert not assessment.exposure.gets_out

    trader.rig.kite.call(lambda kite: kite.gtt_desk.delete(first))

    await trader.in_time(lambda: assessment.exposure.gets_out)
    await asked.approve()
    assert [it["quantity"] for it in trader.live_orders()] == [130]


async def test_cover_that_an_open_dialog_has_come_to_show_is_relied_on(trader):
    long, short = trader.option("CE", 26500), trader.option("CE", 26200)
    asked = await trader.ask("orders place", **market(short, -65))
    assessment = asked.approval.assessment
    assessment.keep_fresh()
    trader.kite.place_order(**market(long, 65))
    await trader.in_time(lambda: not assessment.exposure.orders[0].uncovers)

    assessment.freeze()
    trader.kite.place_order(**market(long, -65))

    assert "less cover" in await asked.approve_in_vain()


async def test_an_old_reading_does_not_serve_an_exit_that_the_order_book_contradicts(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    asked = await trader.ask("orders place", **market("NSE:TCS", -10))

    trader.kite.place_order(**market("NSE:TCS", -10))
    trader.wire.reply("GET", "/portfolio/positions", body={"data": None}, times=None)

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert (trader.position("NSE:TCS"), len(trader.person.offers)) == (0, 1)
