"""What was shown is what happens, whatever the account does between the dialog and the wire."""

from tests.support.assistant import value_of
from tests.support.trader import code_of, limit, market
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
