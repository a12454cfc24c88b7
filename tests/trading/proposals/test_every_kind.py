"""The contract that every registered kind of write keeps: a lost reply, a restart and a pause."""

import pytest

from kite_desktop.trading.proposals.action import LocalAction
from kite_desktop.trading.proposals.registry import ACTIONS
from tests.support.assistant import value_of
from tests.support.trader import STOP_GTT, Trader, code_of, limit, order_alert, order_alert_form


def an_order(trader):
    return {"order_id": trader.kite.place_order(**limit(exchange="NSE"))}


def a_gtt(trader):
    return {"trigger_id": trader.kite.add_gtt("NSE:INFY", [1400])}


def an_alert(trader):
    return {"uuids": [trader.kite.add_alert(**order_alert_form(limit()))]}


def a_position(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    return {"tradingsymbol": "TCS", "old_product": "MIS"}


# For each operation, the call that proposes one.
EXAMPLES = {
    "place_order": lambda _: ("orders place", limit()),
    "modify_order": lambda trader: ("orders modify", an_order(trader) | {"price": 1440}),
    "cancel_order": lambda trader: ("orders cancel", an_order(trader)),
    "convert_position": lambda it: ("orders convert", a_position(it) | {"new_product": "CNC"}),
    "place_gtt": lambda _: ("gtt place", STOP_GTT),
    "modify_gtt": lambda trader: ("gtt modify", a_gtt(trader) | {"quantity": 5}),
    "delete_gtt": lambda trader: ("gtt delete", a_gtt(trader)),
    "create_alert": lambda _: ("alerts create", order_alert(limit())),
    "modify_alert": lambda trader: ("alerts modify", an_alert(trader) | {"rhs_constant": 1300}),
    "delete_alerts": lambda trader: ("alerts delete", an_alert(trader)),
}


@pytest.fixture(params=sorted(it for it in ACTIONS if not issubclass(ACTIONS[it], LocalAction)))
async def asked(request, trader):
    what, arguments = EXAMPLES[request.param](trader)
    asked = await trader.ask(what, **arguments)
    assert [it.operation for it in asked.approval.entry.attempts] == [request.param]
    return asked


def lose_the_reply(trader, asked, *, after):
    write = asked.approval.entry.attempts[0].write
    trader.wire.drop(write.method, write.path, after=after)


async def test_a_write_whose_reply_is_lost_is_found_and_not_sent_again(trader, asked):
    lose_the_reply(trader, asked, after=True)

    await asked.approve()

    assert asked.approval.entry.attempts[0].state == "accepted"
    assert len(trader.wire.writes) == 1


async def test_one_that_never_arrived_stays_unknown(trader, asked):
    lose_the_reply(trader, asked, after=False)
    asked.question.approve()

    await trader.in_time(asked.call.done)

    assert (await asked.error()).startswith("Order outcome unknown")
    assert len(trader.wire.writes) == 1


async def test_one_that_was_in_doubt_at_a_restart_is_found_after_it(trader, asked):
    rig, write = trader.rig, asked.approval.entry.attempts[0].write
    await trader.assistant.tools()  # or the client asks for them just as the app quits
    in_flight = trader.wire.hang(write.method, write.path, after=True)
    asked.question.approve()
    await trader.in_time(lambda: in_flight.hits)
    trader.wire.refuse("GET", status=400, error_type="X", message="No", times=None)
    await trader.in_time(asked.call.done)
    assert (await asked.error()).startswith("Order outcome unknown")

    await rig.stop()
    trader.wire.heal()
    await rig.start()

    trader = Trader(rig, await rig.connect())
    assert value_of(await trader.status(asked.id))["approval_id"] == asked.id
    assert len(trader.wire.writes) == 1


async def test_a_pause_stops_all_but_a_cancellation(trader, asked):
    await trader.rig.account.policy_store.pause()

    if asked.approval.entry.attempts[0].operation == "cancel_order":
        await asked.approve()
    else:
        assert code_of(await asked.error()) == "paused"
        assert not trader.wire.writes
