"""An order is not left unknown by a Kite that is slow, or by a computer that has slept."""

from tests.support.assistant import value_of
from tests.support.trader import limit
from tests.support.waiting import eventually


async def test_an_order_that_kite_answers_after_eight_seconds_is_placed(trader):
    slow = trader.wire.hang("POST", "/orders", after=True)
    asked = await trader.ask("orders place", **limit())
    asked.question.approve()
    await eventually(lambda: slow.hits)

    trader.wire.reply("GET", "/orders", body={"data": []}, times=None)  # only the answer can tell
    trader.clock.advance(8)
    await trader.call("session status")  # time enough for a time-out to strike
    slow.release()

    assert value_of(await asked.call)["order_id"] == trader.kite.orders()[0]["order_id"]


async def test_the_first_order_after_a_sleep_uses_no_earlier_connection(trader):
    await trader.do("orders place", **limit())
    earlier = {seen.client_port for seen in trader.wire.requests}

    trader.clock.shift_wall_clock(20)
    await trader.do("orders place", **limit(price=1440))

    assert trader.wire.writes[-1].client_port not in earlier
