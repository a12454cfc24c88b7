"""Getting out is never harder than getting in, and nothing approved fails in silence."""

import contextlib
import sqlite3

import pytest

from tests.support.scenes import stop_order
from tests.support.trader import STOP_GTT, Trader, code_of, limit, market
from tests.support.waiting import eventually

TCS = "NSE:TCS"


async def test_a_refusal_is_announced_with_what_is_left_and_listed_in_the_brief(holder):
    holder.wire.refuse("POST", "/orders", status=400, error_type="InputException", message="No")

    await holder.do_in_vain("orders place", **market(TCS, -100))

    assert "TCS 100, no stop" in await holder.notice("Refused by Kite")
    (listed,) = (await holder.call("insights brief"))["failed_approvals"]
    assert (listed["what"], listed["status"]) == ("Exit TCS: sell all 100", "refused")


async def test_an_unknown_outcome_is_announced(trader):
    trader.wire.drop("POST", "/orders")

    await trader.do_in_vain("orders place", **limit())

    assert "may or may not have gone through" in await trader.notice("Outcome unknown")


async def test_a_basket_that_stops_half_way_gets_one_notification_of_what_is_left(trader):
    hedge, short = trader.option("PE", 25500), trader.option("PE", 25800)
    trader.kite.reject_next_order(short)

    await trader.do("orders basket", legs=[market(hedge, 65), market(short, -65)])

    body = await trader.notice("Only partly done")
    assert f"{hedge[4:]} 65" in body
    assert f"{short[4:]} none" in body
    assert len(trader.person.notices) == 1


async def test_a_full_queue_has_room_for_a_cancellation_and_an_exit(trader):
    trader.kite.set_position(TCS, "MIS", 10, 3200)
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    waiting = [await trader.ask("orders place", **limit(quantity=n)) for n in range(1, 9)]
    assert code_of(await trader.refusal("orders place", **limit())) == "busy"

    await trader.do("orders cancel", order_id=order_id)
    await trader.do("orders place", **market(TCS, -10))

    assert (trader.position(TCS), trader.live_orders()) == (0, [])
    for asked in waiting:
        await asked.decline()


@pytest.mark.parametrize("path", ["/portfolio/holdings", "/gtt", "/alerts", "/quote", "/margins"])
async def test_an_unrelated_fault_does_not_block_an_exit(holder, path):
    holder.wire.bad_gateway(None, path, times=None)

    await (await holder.ask("orders place", **market(TCS, -100))).approve(typed="")

    assert holder.position(TCS) == 0


async def test_nor_does_an_unrelated_order_that_cannot_be_read(holder):
    holder.kite.place_order(**limit(exchange="NSE"))
    rows = [row | {"quantity": None} for row in holder.rig.orders()]
    holder.wire.reply("GET", "/orders", body={"data": rows}, times=None)

    await holder.do("orders place", **market(TCS, -100))

    assert holder.position(TCS) == 0


async def test_an_exit_goes_on_a_recent_reading_if_the_last_check_fails(holder):
    asked = await holder.ask("orders place", **market(TCS, -100))
    asked.approval.assessment.keep_fresh()
    holder.wire.refuse("GET", "/portfolio", status=400, error_type="X", message="No", times=None)

    await asked.approve()

    assert (holder.position(TCS), holder.person.offers) == (0, [])


@pytest.mark.parametrize(("sends_anyway", "left"), [(True, 0), (False, 100)])
async def test_with_no_recent_reading_the_person_may_send_it_anyway(holder, sends_anyway, left):
    holder.person.accepts_offers = sends_anyway
    asked = await holder.ask("orders place", **market(TCS, -100))
    holder.wire.reply("GET", "/portfolio/positions", body={"data": {}}, times=None)
    holder.clock.advance(6)

    asked.question.approve()
    await asked.call

    assert "can't be checked" in holder.person.offers[0].body
    assert holder.position(TCS) == left


async def test_an_exit_sent_anyway_is_still_checked_if_kite_recovers_before_its_turn(holder):
    async def accept_once_the_stop_has_filled(offer):
        holder.wire.heal()
        holder.kite.pin_price(TCS, 3095)
        return True

    holder.kite.place_order(**stop_order(100, 3100))
    holder.person.offer = accept_once_the_stop_has_filled
    asked = await holder.ask("plan exit", all=True)
    holder.wire.bad_gateway("GET", "/portfolio/positions", times=None)
    holder.clock.advance(6)

    await holder.approve_in_time(asked)

    assert (holder.position(TCS), holder.live_orders()) == (0, [])


async def test_an_entry_is_held_back_if_the_last_check_fails(trader):
    trader.person.accepts_offers = True
    asked = await trader.ask("orders place", **market(TCS, 10))
    trader.wire.bad_gateway("GET", "/portfolio/positions", times=None)

    assert "could not be checked" in await asked.approve_in_vain()
    assert await trader.notice("Approved, but not sent")
    assert not trader.wire.writes


async def test_a_cancellation_can_be_proposed_when_kite_takes_eight_seconds(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    slow = trader.wire.hang("GET", "/orders")
    call = trader.begin("orders cancel", order_id=order_id)
    await eventually(lambda: slow.hits)

    trader.clock.advance(8)
    slow.release()
    (await trader.person.next_question()).approve()

    assert not (await call).is_error
    assert not trader.live_orders()


async def test_and_when_kite_cannot_show_the_order_or_the_gtt_at_all(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400])
    trader.wire.reply("GET", body={"data": None}, times=None)

    for what, ids in [
        ("orders cancel", {"order_id": order_id}),
        ("gtt delete", {"trigger_id": trigger_id}),
    ]:
        asked = await trader.ask(what, **ids)
        assert "may be a stop-loss" in asked.text
        asked.question.approve()
        await trader.in_time(asked.call.done)

    assert (trader.live_orders(), trader.active_gtts()) == ([], [])


async def test_a_damaged_entry_is_set_aside_and_blocks_nothing(trader):
    rig = trader.rig
    placed = await trader.do("orders place", **limit())
    await rig.stop()
    file = rig.home / "journal.sqlite3"
    with contextlib.closing(sqlite3.connect(file)) as journal, journal:
        journal.execute("UPDATE documents SET entry = '{broken'")
    await rig.start()
    trader = Trader(rig, await rig.connect())

    await trader.do("orders cancel", order_id=placed["order_id"])

    status = await trader.refusal("orders approval_status", approval_id=placed["approval_id"])
    assert status.startswith("Order outcome unknown: 'Buy 10 INFY'")
    with contextlib.closing(sqlite3.connect(file)) as journal:
        assert journal.execute("SELECT entry FROM damaged_documents").fetchall() == [("{broken",)]


async def test_a_null_list_does_not_prove_that_a_gtt_was_deleted(trader):
    trigger_id = (await trader.do("gtt place", **STOP_GTT))["trigger_id"]
    asked = await trader.ask("gtt delete", trigger_id=trigger_id)
    trader.wire.drop("DELETE", "/gtt")
    trader.wire.reply("GET", "/gtt/triggers", body={"data": None}, times=None)

    assert (await asked.approve_in_vain()).startswith("Order outcome unknown")


async def test_empty_positions_do_not_prove_that_nothing_is_held(holder):
    holder.wire.reply("GET", "/portfolio/positions", body={"data": {}}, times=None)

    preview = await holder.call("orders preview", **market(TCS, -100))

    assert preview["context"]["Position after"] == "Unknown"


async def test_a_cancelled_after_market_stop_does_not_stand_in_an_exits_way(holder):
    stop = market(TCS, -100, order_type="SL", trigger_price=3100, price=3090, variety="amo")
    order_id = holder.kite.place_order(**stop)
    holder.rig.kite.call(lambda kite: kite.desk.cancel("amo", order_id))

    assert "already CANCELLED AMO" in await holder.refusal("orders cancel", order_id=order_id)
    await holder.do("orders place", **market(TCS, -100))

    assert len(holder.wire.writes) == 1


async def test_an_unreadable_position_does_not_prove_that_nothing_is_held(holder):
    body = {"data": {"net": [{"tradingsymbol": "TCS", "quantity": "many"}], "day": []}}
    holder.wire.reply("GET", "/portfolio/positions", body=body, times=None)

    preview = await holder.call("orders preview", **market(TCS, -100))

    assert "did not list what is held" in str(preview["warnings"])
