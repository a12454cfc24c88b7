"""`orders convert`: the position moves, and what was protected stays so."""

import pytest

from tests.support.trader import code_of, market
from tests.trading.plans.scenes import TCS, gtts, hold, positions, stop_order, stopped

TO_CNC = {"tradingsymbol": "TCS", "old_product": "MIS", "new_product": "CNC"}


@pytest.fixture
def stopped_out(holder):
    """Long 100 TCS intraday with a stop order, beside a holding that has no stop."""
    holder.kite.place_order(**stop_order(100))
    return holder


async def test_a_part_takes_its_share_of_the_stop_along(stopped_out):
    trader = stopped_out

    asked = await trader.ask("orders convert", **TO_CNC, quantity=40)
    assert "Sell 40 TCS at ₹3,100.00" in asked.text

    assert (await asked.approve())["status"] == "sent"
    assert positions(trader) == {(TCS, "MIS"): 60, (TCS, "CNC"): 40}
    assert [row["quantity"] for row in trader.live_orders()] == [60]
    assert gtts(trader) == [([3100], [3069], 40)]


async def test_a_target_order_is_not_left_to_open_a_short(holder):
    holder.kite.place_order(**market(TCS, -100, order_type="LIMIT", price=3400))

    asked = await holder.ask("orders convert", **TO_CNC)
    assert "not placed again" in asked.text
    assert (await asked.approve())["converted"]

    assert (positions(holder), holder.live_orders()) == ({(TCS, "CNC"): 100}, [])


async def test_a_gtt_becomes_a_stop_order_for_mis(trader):
    future = trader.future("NIFTY")
    trader.kite.set_position(future, "NRML", -65, 26000, overnight=True)
    trader.kite.place_order(**market(future, -65))
    trader.kite.add_gtt(
        future, [25000, 26900], quantity=130, product="NRML", transaction_type="BUY"
    )

    result = await trader.do(
        "orders convert", tradingsymbol=future, old_product="NRML", new_product="MIS"
    )

    assert (result["status"], positions(trader)) == ("sent", {(future, "MIS"): -130})
    (stop,) = trader.live_orders()
    assert (stop["product"], stop["quantity"], stop["trigger_price"]) == ("MIS", 130, 26900)
    assert gtts(trader) == []


async def test_it_is_not_converted_while_its_stop_order_lives(stopped_out):
    trader = stopped_out
    trader.wire.refuse("DELETE", status=400, error_type="InputException", message="Try later.")

    assert "would open a position" in str(await trader.do("orders convert", **TO_CNC))

    assert (positions(trader), gtts(trader)) == ({(TCS, "MIS"): 100}, [])


async def test_a_stop_that_fires_meanwhile_ends_it(stopped_out):
    asked = await stopped_out.ask("orders convert", **TO_CNC)
    stopped_out.kite.pin_price(TCS, 3095)

    assert (await asked.approve())["status"] == "incomplete"

    assert (positions(stopped_out), gtts(stopped_out)) == ({}, [])


async def test_without_the_funds_its_stop_is_never_touched(stopped_out):
    stopped_out.kite.set_cash(100_000)

    assert "₹2,56,000.00 more" in await stopped_out.refusal("orders convert", **TO_CNC)


async def test_a_refusal_tells_the_person_and_puts_no_stop_on_other_shares(stopped_out):
    trader = stopped_out
    trader.wire.refuse("PUT", status=400, error_type="InputException", message="Too late.")

    assert "Too late" in str(await trader.do("orders convert", **TO_CNC))

    assert gtts(trader) == []
    assert "TCS 100, no stop" in await trader.notice("Only partly done")


async def test_a_refusal_leaves_a_gtt_where_it_was(trader):
    future = hold(trader, trader.future("NIFTY"), 65)
    trader.kite.add_gtt(future, [25000], quantity=65, product="NRML")
    trader.wire.refuse("PUT", status=400, error_type="InputException", message="Too late.")

    await trader.do("orders convert", tradingsymbol=future, old_product="NRML", new_product="MIS")

    assert (stopped(trader), trader.live_orders()) == ({(future, "NRML"): 65}, [])


async def test_it_is_no_exit_so_the_daily_loss_limit_stops_it(holder):
    holder.kite.pin_price(TCS, 3100)
    await holder.rig.set_policy(max_daily_loss=5000)

    assert code_of(await holder.refusal("orders convert", **TO_CNC)) == "limit_exceeded"


async def test_its_stop_stays_if_the_loss_limit_is_reached_meanwhile(stopped_out):
    await stopped_out.rig.set_policy(max_daily_loss=5000)
    asked = await stopped_out.ask("orders convert", **TO_CNC)
    stopped_out.kite.pin_price(TCS, 3140)

    assert code_of(await asked.approve_in_vain()) == "limit_exceeded"
    assert not stopped_out.wire.writes


@pytest.mark.parametrize("quantity", [100, 40])
async def test_after_a_refusal_the_stop_is_offered_back(stopped_out, quantity):
    trader = stopped_out
    trader.person.accepts_offers = True
    refusal = {"status": 400, "error_type": "InputException", "message": "Too late."}
    trader.wire.refuse("PUT", "/portfolio", **refusal)
    await trader.do("orders convert", **TO_CNC, quantity=quantity)

    (await trader.person.next_question()).approve()
    await trader.at_rest()

    assert {(it["product"], it["trigger_price"]) for it in trader.live_orders()} == {("MIS", 3100)}
    assert sum(it["quantity"] for it in trader.live_orders()) == 100


async def test_it_does_not_offset_a_position_and_leave_that_ones_stop(trader):
    future = hold(trader, trader.future("NIFTY"), 65, "MIS")
    hold(trader, future, -65)
    trader.kite.add_gtt(future, [26900], quantity=65, product="NRML", transaction_type="BUY")

    products = {"old_product": "MIS", "new_product": "NRML"}
    refusal = await trader.refusal("orders convert", tradingsymbol=future, **products)

    assert "offset the 65 short held as NRML" in refusal


async def test_a_stop_too_near_for_a_gtt_is_not_loosened_in_silence(holder):
    holder.kite.place_order(**stop_order(100, 3198))

    asked = await holder.ask("orders convert", **TO_CNC)

    assert "loosens its stop from ₹3,198.00 to ₹3,191.90" in asked.text
    await asked.decline()
