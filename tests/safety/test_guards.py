"""The table of guards keeps up with the source, and guards that only show in narrow moments."""

import sqlite3

from tests.safety.break_guards import ROOT, guards, node_ids
from tests.safety.client import YES, Call, Client
from tests.safety.tray import journal_locked
from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.waiting import eventually


def test_each_guard_in_the_table_can_still_be_broken_and_has_its_tests():
    known = node_ids(ROOT)
    for guard in guards():
        compile(guard.broken(ROOT), guard.file, "exec")
        assert guard.tests
        assert set(guard.tests) <= known.keys(), guard.name


async def test_the_attempt_is_flushed_to_the_disk_before_it_leaves(make_rig, monkeypatch):
    # No test can cut the power, so this listens to what SQLite is told.
    statements, connect = [], sqlite3.connect

    def overheard(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", overheard)
    rig = await make_rig()
    rig.person.always = "approve"
    stall = rig.wire.hang("POST", "/orders")

    placing = (await rig.connect()).begin("orders", mode="place", **RESTING_BUY)
    await eventually(lambda: stall.hits)

    record = next(n for n, it in enumerate(statements) if '"state":"sending"' in it)
    assert [it for it in statements[:record] if "synchronous" in it][-1].endswith("FULL")
    assert "COMMIT" in statements[record:]
    stall.release()
    assert value_of(await placing)["order_id"]


async def test_a_pause_while_the_attempt_is_being_journalled_stops_it(rig, assistant):
    placing = assistant.begin("orders", mode="place", **RESTING_BUY)
    question = await rig.person.next_question()

    with journal_locked(rig.home):
        question.approve()
        await eventually(lambda: question.approval.entry.was_sent)
        await rig.account.policy_store.pause()

    assert error_of(await placing).startswith("Trade approval failed [paused]")
    assert not rig.wire.writes


async def test_turning_read_only_voids_an_open_dialog(rig, assistant):
    placing = assistant.begin("orders", mode="place", **RESTING_BUY)
    question = await rig.person.next_question()

    await rig.set_policy(read_only=True)
    if question.is_open:
        question.approve()

    assert "read-only" in error_of(await placing)
    assert not rig.wire.writes


async def test_a_forms_state_cannot_be_made_from_its_approval_id(make_rig):
    rig = await make_rig(policy={"approval": "client"})
    async with Client(rig.home, has_forms=True) as client:
        asked = client.call("orders", mode="place", **RESTING_BUY)
        answers = dict.fromkeys((await asked)["result"]["inputRequests"], YES)
        (approval,) = rig.core.trading.gate.pending

        for guess in (approval.id, f"{approval.id}."):
            reply = await Call(
                client, "orders", asked.arguments, requestState=guess, inputResponses=answers
            )
            assert reply.text.startswith("Trade approval failed [invalid_state]")

    assert not rig.wire.writes
