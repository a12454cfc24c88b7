"""Kite's refusals reach the assistant with Kite's reason and advice that fits it."""

from tests.support.trader import limit, market


async def test_a_twenty_sixth_modification_is_refused_not_left_unknown(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    for step in range(25):
        trader.modify_in_kite(order_id, price=1451 + step)

    error = await trader.do_in_vain("orders modify", order_id=order_id, price=1440)

    assert error.startswith("Kite API error [NetworkException]: Maximum allowed order modif")
    assert "Cancel it and place a new one" in error
    assert not trader.rig.core.trading.journal.unsettled()


async def test_a_shortage_of_funds_is_known_by_its_words(trader):
    trader.kite.set_cash(100)

    error = await trader.do_in_vain("orders place", **limit())

    assert error.startswith("Kite API error [InputException]: Insufficient funds")
    assert "add funds" in error


async def test_a_segment_that_is_not_active_is_not_blamed_on_the_plan(trader):
    trader.kite.set_options(inactive_exchanges=("MCX",))

    error = await trader.do_in_vain("orders place", **market(trader.future("CRUDEOIL"), 1))

    assert error.startswith("Kite API error [PermissionException]: MCX is disabled")
    assert "segment is active" in error
    assert "plan" not in error
