"""What counts as an exit, which no cap blocks."""

from tests.support.assistant import value_of
from tests.support.caps import assert_over_cap, used
from tests.support.trader import STOP_GTT, code_of, limit, market, order_alert
from tests.support.waiting import eventually


def resting_sale(quantity):
    return market("NSE:TCS", -quantity, order_type="LIMIT", price=3300)


async def test_an_exit_is_no_larger_than_the_position_and_in_its_product(holder):
    await assert_over_cap(holder, "orders place", **market("NSE:TCS", -101))
    await assert_over_cap(holder, "orders place", **market("NSE:TCS", -26, "CNC"))
    await assert_over_cap(holder, "orders place", **market("NSE:TCS", 1))


async def test_exits_that_rest_or_wait_cannot_add_up_to_a_new_position(holder):
    await holder.do("orders place", **resting_sale(50))
    waiting = await holder.ask("orders place", **resting_sale(30))

    await assert_over_cap(holder, "orders place", **market("NSE:TCS", -21))
    await holder.do("orders place", **market("NSE:TCS", -20))
    await waiting.approve()


async def test_a_waiting_increase_of_an_exit_counts_against_other_exits(holder):
    placed = await holder.do("orders place", **resting_sale(50))
    larger = await holder.ask("orders modify", order_id=placed["order_id"], quantity=90)

    await assert_over_cap(holder, "orders place", **market("NSE:TCS", -11))
    await holder.do("orders place", **market("NSE:TCS", -10))
    await larger.approve()


async def test_an_exit_that_kite_has_not_listed_yet_still_counts(holder):
    holder.wire.reply("GET", "/orders", body={"status": "success", "data": []}, times=None)
    await holder.do("orders place", **resting_sale(60))

    await assert_over_cap(holder, "orders place", **resting_sale(50))


async def test_an_unknown_exit_counts_only_on_its_own_day(holder):
    holder.wire.drop("POST", "/orders")
    await holder.do_in_vain("orders place", **market("NSE:INFY", -100, "CNC"))
    await assert_over_cap(holder, "orders place", **market("NSE:INFY", -50, "CNC"))

    holder.clock.advance(14 * 3600)

    assert await holder.do("orders place", **market("NSE:INFY", -50, "CNC"))


async def test_an_exit_is_not_sent_once_the_position_has_gone(holder):
    asked = await holder.ask("orders place", **market("NSE:TCS", -100))
    holder.kite.place_order(**market("NSE:TCS", -100))

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not holder.wire.writes


async def test_stops_on_triggers_cannot_add_up_but_never_block_selling_now(holder):
    await holder.do("gtt place", **STOP_GTT | {"quantity": 60})
    await holder.do("alerts create", **order_alert(market("NSE:INFY", -40, "CNC")))

    await assert_over_cap(holder, "gtt place", **STOP_GTT | {"quantity": 1})
    await holder.do("orders place", **market("NSE:INFY", -100, "CNC"))


async def test_selling_a_hedge_is_an_exit_only_once_its_short_is_closed(holder):
    short, hedge = holder.option("PE", 25800), holder.option("PE", 25500)
    holder.kite.set_position(short, "NRML", -65, 100)
    holder.kite.set_position(hedge, "NRML", 65, 50)

    await assert_over_cap(holder, "orders place", **market(hedge, -65))
    await holder.do("orders place", **market(short, 65))
    await holder.do("orders place", **market(hedge, -65))
    assert used(holder) == 0


async def test_without_a_catalog_buying_back_an_option_is_still_an_exit(holder):
    put, call = holder.option("PE", 25800), holder.option("CE", 26200)
    for short in (put, call):
        holder.kite.set_position(short, "NRML", -65, 100)
    holder.wire.bad_gateway("GET", "/instruments", times=None)
    holder.rig.account.catalog.index = None

    assert await holder.do("orders place", **market(put, 65))


async def test_a_cover_order_is_never_an_exit_as_its_stop_would_reopen_the_position(holder):
    cover = market("NSE:TCS", -100, variety="co", trigger_price=3300)

    preview = await holder.call("orders preview", **cover)

    assert (code_of(preview["blocked_by"]), preview["warnings"]) == ("limit_exceeded", [])


async def test_a_hedge_is_not_an_exit_while_an_order_to_open_its_short_rests(holder):
    short, hedge = holder.option("PE", 25800), holder.option("PE", 25500)
    holder.kite.set_position(hedge, "NRML", 65, 50)
    holder.kite.hold_next_order(short)
    order_id = holder.kite.place_order(**market(short, -65))

    await assert_over_cap(holder, "orders place", **market(hedge, -65))
    await holder.do("orders cancel", order_id=order_id)
    await holder.do("orders place", **market(hedge, -65))


async def test_an_exit_under_a_cap_waits_for_a_slow_kite(holder):
    stalls = [holder.wire.hang("GET", path) for path in ("/orders", "/portfolio/positions")]
    holder.person.always = "approve"

    exiting = holder.begin("orders place", **market("NSE:TCS", -100))
    for stall in stalls:
        await eventually(lambda stall=stall: stall.hits)
        holder.clock.advance(5)
        await holder.call("session status")
        stall.release()

    assert value_of(await exiting)["order_id"]


async def test_an_exit_that_could_not_be_recognised_is_told_so(holder):
    holder.wire.refuse("GET", "/portfolio", status=400, error_type="X", message="No", times=None)

    error = await holder.refusal("orders place", **market("NSE:TCS", -100))

    assert "Kite did not list the positions" in error


async def test_an_order_whose_meta_is_text_does_not_hide_an_exit(holder):
    row = limit(exchange="NSE", order_id="7", status="OPEN", variety="regular", meta='{"gtt": 1}')
    holder.wire.reply("GET", "/orders", body={"data": [row]})

    assert (await holder.call("orders preview", **market("NSE:TCS", -100)))["blocked_by"] is None


async def test_a_purchase_is_no_exit_from_a_cheap_short_that_would_be_sent_after_it(make_trader):
    trader = await make_trader(free_plan=True, policy={"max_order_value": 100_000})
    trader.kite.clear_holdings()
    short = market("NSE:INFY", -100, order_type="LIMIT", price=1)
    purchase = market("NSE:INFY", 100, order_type="LIMIT", price=1500)

    await assert_over_cap(trader, "orders basket", legs=[short, purchase])
