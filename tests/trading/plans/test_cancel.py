"""`plan cancel`."""

from tests.support.trader import limit, market


def resting(trader, **changes):
    return trader.kite.place_order(**limit(exchange="NSE", **changes))


async def test_all_leaves_only_the_stops_that_protect_something(holder):
    stop = {"order_type": "SL", "trigger_price": 3100, "price": 3090}
    kept = holder.kite.place_order(**market("NSE:TCS", -100, **stop))
    resting(holder, order_type="SL", trigger_price=1550, price=1555)
    resting(holder, variety="amo")
    resting(holder, variety="co", product="MIS", trigger_price=1420)
    holder.kite.place_order(**market("NSE:SBIN", 5, variety="co", trigger_price=790))
    holder.kite.add_gtt("NSE:INFY", [1400])

    result = await holder.do("plan cancel", all=True)

    assert (result["status"], result["headline"]) == ("sent", "Cancel 3 open orders")
    assert [row["tradingsymbol"] for row in holder.live_orders()] == ["TCS", "SBIN"]
    assert kept in result["left_out"][0]
    assert (holder.position("NSE:SBIN"), holder.active_gtts()) == (5, [1])


async def test_by_id_it_says_which_had_ended(trader):
    live, ended = resting(trader), resting(trader)
    trader.cancel_in_kite(ended)
    gtt = trader.kite.add_gtt("NSE:INFY", [1400])

    result = await trader.do("plan cancel", order_ids=[live, ended, live], trigger_ids=[gtt])

    assert result["headline"] == "Cancel 1 open order and delete 1 GTT"
    assert result["left_out"] == [f"Order {ended}: already CANCELLED"]
    assert (trader.live_orders(), trader.active_gtts()) == ([], [])


async def test_ids_are_cancelled_while_paused_and_with_no_order_book(trader):
    ids = [resting(trader), resting(trader)]
    await trader.rig.account.policy_store.pause()
    trader.wire.refuse("GET", status=400, error_type="X", message="Down", times=None)

    await trader.do("plan cancel", order_ids=ids)

    assert trader.live_orders() == []


async def test_with_no_open_order_nobody_is_asked(trader):
    result = await trader.call("plan cancel", all=True)

    assert result["note"] == "There is nothing to cancel, so the user was not asked."
