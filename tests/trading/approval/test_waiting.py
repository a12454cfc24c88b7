"""Slow people and impatient clients: what a call answers, and what takes a dialog away."""

import asyncio
import gc
import weakref
from datetime import datetime, timedelta

import pytest

from kite_desktop.broker import transport
from kite_desktop.core.core import HeadlessApprover
from kite_desktop.trading.approval import admission
from kite_desktop.trading.approval.approval import Caller
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.orders.requests import PlaceRequest, propose_order
from tests.support.assistant import error_of, value_of
from tests.support.trader import PRICE_ALERT, STOP_GTT, Trader, code_of, limit, market
from tests.support.waiting import eventually


async def left_waiting(trader):
    asked = await trader.ask("orders place", **limit())
    trader.clock.advance(45)
    return asked, value_of(await asked.call)


async def test_a_slow_person_is_waited_for_by_approval_status(trader):
    asked, answer = await left_waiting(trader)

    assert answer.items() >= {"status": "awaiting_approval", "submitted": False}.items()
    left = datetime.fromisoformat(answer["expires_at"]) - asked.approval.entry.created_at
    assert timedelta(seconds=119) <= left <= timedelta(seconds=120)
    assert asked.question.is_open

    trader.clock.advance(45)
    status = trader.status(answer["approval_id"])
    asked.question.approve()

    (placed,) = [value_of(await status)["order_id"]]
    assert [row["order_id"] for row in trader.kite.orders()] == [placed]


async def test_approval_status_answers_in_time_too_and_cancelling_it_withdraws_nothing(trader):
    asked, _ = await left_waiting(trader)
    abandoned, status = trader.status(asked.id), trader.status(asked.id)
    await trader.call("session status")
    abandoned.cancel()

    trader.clock.advance(45)

    assert value_of(await status)["status"] == "awaiting_approval"
    assert asked.question.is_open


async def test_a_connection_without_orders_is_not_sent_to_that_tool(trader):
    narrowed = Trader(trader.rig, await trader.rig.connect("--exclude", "orders"))
    asked = await narrowed.ask("gtt place", exchange="NSE", **STOP_GTT)
    narrowed.clock.advance(45)

    note = value_of(await asked.call)["note"]

    assert "ask the user" in note
    assert "approval_status" not in note


async def test_a_slow_kite_is_in_progress_and_then_has_its_outcome(trader, monkeypatch):
    monkeypatch.setattr(transport, "_TIMEOUT", 600)
    slow = trader.wire.hang("POST", "/orders", after=True)
    asked = await trader.ask("orders place", **limit())
    asked.question.approve()
    await eventually(lambda: slow.hits)
    trader.clock.advance(45)

    assert value_of(await asked.call)["status"] == "in_progress"
    slow.release()
    assert value_of(await trader.status(asked.id))["order_id"]
    assert len(trader.wire.writes) == 1


async def test_an_approval_id_gives_its_outcome_after_a_restart(trader):
    placed = await trader.do("orders place", **limit())
    declined = await trader.ask("orders place", **limit(quantity=11))
    await declined.decline()

    await trader.rig.restart()
    trader = Trader(trader.rig, await trader.rig.connect())

    assert value_of(await trader.status(placed["approval_id"])).items() >= placed.items()
    assert code_of(error_of(await trader.status(declined.id))) == "not_accepted"
    assert "no approval with the id" in error_of(await trader.status("feed"))
    assert len(trader.wire.writes) == 1


@pytest.mark.parametrize(
    ("awake", "wall_shift"),
    [(121, 0), (0, 3600), (121, -3600)],
    ids=["awake", "asleep", "clock set back"],
)
async def test_a_click_after_two_minutes_sends_nothing(trader, awake, wall_shift):
    asked = await trader.ask("orders place", **limit())

    trader.clock.advance(awake)
    trader.clock.shift_wall_clock(wall_shift)
    asked.question.approve()  # before any timer has had its turn

    await asked.call
    assert code_of(error_of(await trader.status(asked.id))) == "timeout"
    assert not trader.wire.writes


async def test_an_unanswered_dialog_closes_at_its_deadline(trader):
    asked, _ = await left_waiting(trader)

    trader.clock.advance(76)

    assert code_of(error_of(await trader.status(asked.id))) == "timeout"
    assert not asked.question.is_open


async def test_a_sleep_between_the_click_and_the_sending_stops_it(trader):
    asked = await trader.ask("orders place", **limit(tag="mine"))
    reading = trader.wire.hang("GET", "/orders")
    asked.question.approve()
    await eventually(lambda: reading.hits)

    trader.clock.shift_wall_clock(600)
    reading.release()

    assert "The computer slept" in await asked.error()
    assert not trader.wire.writes


async def test_cancelling_the_call_withdraws_the_dialog(trader):
    asked = await trader.ask("orders place", **limit())

    asked.call.cancel()

    await eventually(lambda: not asked.question.is_open)
    assert code_of(error_of(await trader.status(asked.id))) == "cancelled"


async def test_cancelling_the_call_does_not_stop_what_is_being_sent(trader):
    slow = trader.wire.hang("POST", "/orders")
    asked = await trader.ask("orders place", **limit())
    asked.question.approve()
    await eventually(lambda: slow.hits)

    asked.call.cancel()
    repeat = await trader.refusal("orders place", **limit())
    slow.release()

    assert f"being sent, as approval_id {asked.id}" in repeat
    assert (
        value_of(await trader.status(asked.id))["order_id"] == trader.kite.orders()[0]["order_id"]
    )


async def test_a_disconnection_withdraws_only_that_clients_dialogs(trader):
    stays = await trader.ask("orders place", **limit(quantity=11))
    async with trader.rig.visit() as visitor:
        leaves, _ = await left_waiting(Trader(trader.rig, visitor))

    await eventually(lambda: not leaves.question.is_open)
    assert stays.question.is_open
    await stays.call


@pytest.mark.parametrize(
    ("event", "code"),
    [
        (lambda rig: rig.account.session.log_out(), "cancelled"),
        (lambda rig: rig.account.policy_store.pause(), "paused"),
        (lambda rig: rig.set_policy(read_only=True), "paused"),
        (lambda rig: rig.stop(), "cancelled"),
    ],
    ids=["logout", "pause", "read-only", "quit"],
)
async def test_a_dialog_is_withdrawn_by(trader, event, code):
    asked = await trader.ask("orders place", **limit())

    await event(trader.rig)

    await eventually(lambda: not asked.question.is_open)
    assert code_of(await asked.error()) == code
    assert not trader.wire.writes


async def test_a_repeat_of_an_open_dialog_is_given_its_id(trader):
    asked = await trader.ask("orders place", **limit())
    other = Trader(trader.rig, await trader.rig.connect())

    error = await other.refusal("orders place", **limit(tradingsymbol="nse:infy", validity="day"))

    assert code_of(error) == "already_pending"
    assert asked.id in error
    await asked.approve()


async def test_for_ten_minutes_a_repeat_needs_typing_under_the_first_ones_outcome(trader):
    order = market("NSE:INFY", 3)
    await trader.do("orders place", **order)
    await trader.in_time(lambda: trader.person.notices)

    repeat = await trader.ask("orders place", **order)
    assert "The same request was sent at 10:30 IST: COMPLETE, 3 of 3 filled" in repeat.text
    assert code_of(await repeat.approve_in_vain(typed="")) == "not_confirmed"

    trader.clock.advance(601)
    later = await trader.ask("orders place", **order)
    assert (later.approval.must_type, later.review.warnings) == (None, ())
    await later.approve()


async def test_a_profile_has_eight_dialogs_at_most(trader):
    waiting = [await trader.ask("orders place", **limit(quantity=n)) for n in range(1, 9)]

    assert code_of(await trader.refusal("orders place", **limit())) == "busy"
    assert (await trader.call("alerts create", **PRICE_ALERT))["alert"]

    await waiting.pop().decline()
    waiting.append(await trader.ask("orders place", **limit()))
    await asyncio.gather(*(asked.approve() for asked in waiting))


async def test_all_profiles_together_have_a_limit_too(make_rig, monkeypatch):
    rig = await make_rig()
    assert admission.MOST_PENDING == 1024  # as documented, but too slow to fill
    monkeypatch.setattr(admission, "MOST_PENDING", 5)
    account, gate = rig.account, rig.core.trading.gate
    orders = [await propose_order(account, PlaceRequest(**limit(quantity=n))) for n in range(1, 7)]

    def propose(order):
        return gate.propose(account, account.session.login, order, Caller("Test", 1))

    for order in orders[:5]:
        await propose(order)
    with pytest.raises(ApprovalFailed, check=lambda error: error.code == "busy"):
        await propose(orders[5])
    gate.withdraw_from(1)


async def test_after_five_declines_only_cancellations_and_exits_are_put_to_the_person(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 5, 3200)
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    for quantity in range(1, 6):
        await (await trader.ask("orders place", **limit(quantity=quantity))).decline()

    assert "declined several proposals" in await trader.refusal("orders place", **limit())
    assert trader.person.notices[0].title == "New proposals are on hold"
    await trader.do("orders cancel", order_id=order_id)
    await trader.do("orders place", **market("NSE:TCS", -5))

    trader.clock.advance(301)
    await trader.do("orders place", **limit())


async def test_the_person_can_end_a_hold_off(trader):
    for quantity in range(1, 6):
        await (await trader.ask("orders place", **limit(quantity=quantity))).decline()

    trader.rig.core.trading.cooldown.release("default")

    assert await trader.do("orders place", **limit())


async def test_with_no_display_a_write_fails_and_a_read_works(make_trader):
    trader = await make_trader(dialog=HeadlessApprover())

    assert code_of(await trader.refusal("orders place", **limit())) == "no_display"
    assert (await trader.call("orders list"))["data"] == []


async def test_a_dialog_that_breaks_sends_nothing_and_leaves_nothing_pending(trader):
    for quantity, breakage in enumerate(
        [lambda answer: answer.cancel(), lambda answer: answer.set_exception(RuntimeError())], 1
    ):
        asked = await trader.ask("orders place", **limit(quantity=quantity))
        breakage(asked.question.answer)

        assert code_of(await asked.error()) == "cancelled"
        assert asked.approval.entry.status == "withdrawn"
    assert not trader.rig.core.trading.gate.active
    assert not trader.wire.writes


async def test_a_client_that_asks_for_progress_hears_it_rise_while_it_waits(trader):
    heard = []

    async def on_progress(progress, _total, _message):
        heard.append(progress)

    arguments = {"mode": "place", **limit()}
    call = trader.assistant.client.call_tool("orders", arguments, progress_callback=on_progress)
    call = asyncio.ensure_future(call)
    await trader.person.next_question()
    await trader.in_time(call.done)

    assert len(heard) > 1
    assert heard == sorted(set(heard))


async def test_an_ended_approval_frees_its_readings_without_the_garbage_collector(trader, request):
    asked = await trader.ask("orders place", **limit())
    asked.approval.assessment.keep_fresh()
    reading = weakref.ref(asked.approval.assessment.shown.snapshot)
    gc.disable()
    request.addfinalizer(gc.enable)

    await asked.approve()
    del asked, trader.person.questions[:]

    assert await eventually(lambda: reading() is None)
