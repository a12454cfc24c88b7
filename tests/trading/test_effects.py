"""What was shown is what happens, whatever the account does between the dialog and the wire."""

from tests.support.trader import code_of, market


async def test_a_small_exit_is_not_sent_once_the_person_has_closed_the_position_in_kite(trader):
    call = trader.option("CE", 26500)
    trader.kite.set_position(call, "NRML", 650, 20)
    asked = await trader.ask("orders place", **market(call, -650))

    trader.kite.place_order(**market(call, -650))

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not trader.wire.writes
    assert trader.position(call) == 0
