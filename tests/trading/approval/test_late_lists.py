"""The last check, and the caps, when Kite's lists are late or a step ends late."""

from tests.support.caps import used
from tests.support.scenes import ITC, TCS, positions_now, resting, stop_order
from tests.support.trader import code_of, limit, market
from tests.support.waiting import eventually


async def test_an_entry_is_held_back_if_its_quote_comes_back_empty(make_trader):
    trader = await make_trader(policy={"max_order_value": 100_000})
    trader.kite.clear_holdings()
    trader.kite.pin_price(TCS, 3200)
    asked = await trader.ask("orders place", **market(TCS, 30))
    trader.kite.pin_price(TCS, 3500)
    trader.wire.reply("GET", "/quote", body={"status": "success", "data": {}}, times=None)
    trader.clock.advance(5)

    await trader.approve_in_time(asked)

    assert not trader.wire.writes


async def test_cover_that_is_on_order_already_does_not_pass_caps_again(holder):
    holder.kite.set_position(holder.option("PE", 25800), "NRML", -65, 100)
    wing = holder.option("PE", 25500)
    holder.kite.pin_price(wing, 40)
    await holder.do("orders place", **resting(wing, 65, 39))

    refusal = await holder.refusal("orders place", **resting(wing, 65, 38))

    assert code_of(refusal) == "limit_exceeded"


async def test_a_rejected_order_is_given_back_to_the_daily_cap(make_trader):
    trader = await make_trader(policy={"max_daily_value": 20_000})
    trader.kite.reject_next_order("NSE:INFY")

    await trader.do("orders place", **limit())
    await trader.notice("Order rejected")

    assert used(trader) == 0


async def test_sales_and_smaller_buy_backs_with_stop_orders_can_be_ordered(trader):
    legs = []
    for share, trigger in {TCS: 3100, ITC: 380}.items():
        trader.kite.set_holding(share, 100, trigger)
        trader.kite.place_order(**stop_order(50, trigger, share, "CNC"))
        legs += [market(share, -80, "CNC"), market(share, 10, "CNC")]
    trader.kite.set_cash(0)

    await (await trader.ask("orders basket", legs=legs)).decline()


async def test_a_rolled_future_waits_for_the_margin_that_its_exit_frees(trader):
    near, far = trader.kite.contracts("NIFTY", "FUT")[:2]
    trader.kite.set_position(near, "NRML", 65, trader.kite.price(near))
    trader.kite.set_cash(300_000)
    trader.kite.hold_next_order(near)
    asked = await trader.ask("orders basket", legs=[market(near, -65), market(far, 65)])
    asked.question.approve()
    await eventually(trader.rig.orders)
    await eventually(lambda: asked.approval.entry.attempts[0].orders)
    assert len(trader.wire.writes) == 1

    trader.kite.fill_order(next(it for it in trader.live_orders())["order_id"])
    await trader.in_time(asked.call.done)

    assert (trader.position(near), trader.position(far)) == (0, 65)


async def test_an_exit_is_checked_again_before_it_goes_by_kites_page(make_trader):
    trader = await make_trader(static_ip=False)
    trader.kite.set_position(TCS, "MIS", 100, 3200)

    async def close_it_then_accept(_):
        trader.kite.place_order(**market(TCS, -100))
        return True

    trader.person.offer = close_it_then_accept
    await trader.approve_in_time(await trader.ask("orders place", **market(TCS, -100)))

    assert not trader.person.opened_urls


async def test_an_exit_is_held_back_while_positions_lag_a_fill_in_the_order_book(holder):
    holder.kite.place_order(**stop_order(100))
    asked = await holder.ask("orders place", **market(TCS, -100))
    stale = await positions_now(holder)
    holder.kite.pin_price(TCS, 3095)
    holder.wire.reply("GET", "/portfolio/positions", body=stale, times=4)

    await holder.approve_in_time(asked)

    assert holder.position(TCS) == 0


async def test_a_stop_is_sent_although_positions_lag_its_entrys_fill(trader):
    result = await trader.do("orders basket", legs=[resting(TCS, 20, 3150), stop_order(20)])
    stale = await positions_now(trader)
    trader.wire.reply("GET", "/portfolio/positions", body=stale, times=2)

    trader.kite.fill_order(result["legs"][0]["order_id"])
    await trader.at_rest()

    assert [it["order_type"] for it in trader.live_orders()] == ["SL"]
