"""Our own earlier proposals and orders, and odd rows, don't stand in an exit's way."""

from kite_desktop.broker.route import Route
from tests.support.scenes import TCS, long_future, positions_now, stop_order
from tests.support.trader import STOP_GTT, market


async def test_an_unanswered_stop_does_not_block_an_exit(holder):
    waiting = await holder.ask("orders place", **stop_order(100))

    await (await holder.ask("orders place", **market(TCS, -100))).decline()
    await waiting.decline()


async def test_the_other_half_can_be_exited_while_the_first_rests(trader):
    future = long_future(trader, 25000)
    trader.kite.hold_next_order(future)
    await trader.approve_in_time(await trader.ask("orders place", **market(future, -65)))

    await (await trader.ask("orders place", **market(future, -65))).decline()


async def test_a_deleted_gtt_does_not_block_the_stop_that_replaces_it(holder):
    holder.kite.set_holding("NSE:INFY", 10, 1200)
    made = await holder.do("gtt place", **STOP_GTT)
    await holder.do("gtt delete", trigger_id=made["trigger_id"])

    await holder.do("gtt place", **STOP_GTT | {"trigger_value": 1420, "limit_price": 1415})


async def test_a_short_that_the_catalog_lacks_does_not_block_an_unrelated_exit(holder):
    holder.kite.set_position(holder.option("PE", 25800), "NRML", -65, 100)
    positions = await positions_now(holder)
    for row in positions["data"]["net"] + positions["data"]["day"]:
        if row["exchange"] == "NFO":
            row["tradingsymbol"] = "NIFTY27JAN25825PE"
    holder.wire.reply("GET", "/portfolio/positions", body=positions, times=None)

    await (await holder.ask("orders place", **market(TCS, -100))).decline()


async def test_an_exit_abandoned_on_kites_page_can_be_asked_for_again(make_trader):
    trader = await make_trader(static_ip=False)
    await trader.rig.account.set_route(Route(static_ip=False))
    future = long_future(trader, 25000)
    await trader.approve_in_time(await trader.ask("orders place", **market(future, -130)))
    trader.clock.advance(3600)

    await (await trader.ask("orders place", **market(future, -130))).decline()
