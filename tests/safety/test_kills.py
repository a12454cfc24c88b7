"""SIGKILL the tray at each step of sending an approved order, then start it again.

Each step is held open from outside: by locking the journal, or by stalling Kite.
"""

import contextlib
import itertools
import random
import re
import socket
from urllib.parse import urlsplit

import pytest

from kite_desktop.trading.journal.store import Journal
from tests.safety import plans
from tests.safety.client import ERAS, YES
from tests.safety.scale import IS_FULL, scaled
from tests.safety.tray import ForkedTray, journal_locked
from tests.support.waiting import eventually

UNKNOWN = "Order outcome unknown"


@contextlib.contextmanager
def kite_out_of_reach(tray):
    """A listener with a full backlog takes Kite's port, so connecting neither works nor fails."""
    address = ("127.0.0.1", urlsplit(tray.kite.root).port)
    tray.kite.stop()
    with socket.create_server(address, backlog=0), socket.socket() as filler:
        filler.setblocking(False)
        filler.connect_ex(address)
        yield
    tray.kite.start()


@contextlib.asynccontextmanager
async def opened_journal(home):
    journal = Journal(home)
    yield journal
    await journal.close()


async def journalled(tray, tag):
    """The open entry on disk that has this tag, and the state of its attempt."""
    async with opened_journal(tray.home) as journal:
        entries = await journal.left_open()
    (found,) = [
        (entry.id, attempt.state)
        for entry in entries
        for attempt in entry.attempts
        if attempt.write.get("tag") == tag
    ]
    return found


async def approved_but_not_journalled(tray, approve, tag):
    async def is_decided():
        return (await tray.status())["pending_approvals"] == 0

    with journal_locked(tray.home):
        approve()
        await eventually(is_decided)
        tray.kill()


async def journalled_but_not_sent(tray, approve, tag):
    async def is_journalled():
        return (await journalled(tray, tag))[1] == "sending"

    with kite_out_of_reach(tray):
        approve()
        await eventually(is_journalled)
        tray.kill()


async def at_kite_but_not_acted_on(tray, approve, tag):
    stall = tray.wire.hang("POST", "/orders")
    approve()
    await eventually(lambda: stall.hits)
    tray.kill()


async def acted_on_but_unanswered(tray, approve, tag):
    stall = tray.wire.hang("POST", "/orders", after=True)
    approve()
    await eventually(lambda: stall.hits and stall.hits[0].acted)
    tray.kill()


async def answered_but_not_recorded(tray, approve, tag):
    stall = tray.wire.hang("POST", "/orders", after=True)
    approve()
    await eventually(lambda: stall.hits)
    with journal_locked(tray.home):
        stall.release()
        await eventually(lambda: stall.hits[0].status)
        await tray.status()  # a turn of its loop, in which it reads the answer
        tray.kill()


# Each step, the state that it leaves on disk, and whether Kite ends up with the order.
STEPS = [
    (approved_but_not_journalled, "unsent", False),
    (journalled_but_not_sent, "sending", False),
    (at_kite_but_not_acted_on, "sending", True),
    (acted_on_but_unanswered, "sending", True),
    (answered_but_not_recorded, "sending", True),
]


@pytest.fixture
async def tray(home, tmp_path):
    async with ForkedTray(home, tmp_path, {"approval": "client"}) as tray:
        yield tray


async def test_a_kill_at_any_step_neither_repeats_nor_loses_an_order(tray, figures):
    clients = itertools.cycle([await tray.connect(era, has_forms=True) for era in ERAS])
    placed = []

    for number, (step, on_disk, reaches_kite) in enumerate(STEPS * scaled(1, 50)):
        client = next(clients)
        tag, approval_id, last_call = await kill_during(step, tray, client, number)
        assert (await last_call).text.startswith(UNKNOWN)
        assert await journalled(tray, tag) == (approval_id, on_disk)
        await tray.start()

        def status(client=client, approval_id=approval_id):
            return client.call("orders", mode="approval_status", approval_id=approval_id)

        first = await status()
        if on_disk == "unsent":
            assert first.text.startswith("Trade approval failed [cancelled]")
        else:
            assert first.text.startswith(UNKNOWN) or (reaches_kite and not first.is_error)
        tray.wire.heal()  # an order that was stalled lands only now, after the restart
        if reaches_kite:
            placed.append(tag)
            found = await until_settled(status)
            assert (found["tag"], found["order_id"]) == (tag, tray.orders()[-1]["order_id"])
        assert [write.fields["tag"] for write in tray.wire.writes] == placed
        assert [order["tag"] for order in tray.orders()] == placed
        figures[f"kills: {step.__name__.replace('_', ' ')}"] += 1

    figures["orders at Kite, each found by its tag"] += len(placed)


@pytest.mark.parametrize("seed", range(scaled(1, 10)))
@pytest.mark.parametrize("set_up", plans.PLANS if IS_FULL else plans.PLANS[::3])
async def test_a_kill_in_mid_plan_leaves_only_steps_not_taken(
    home, tmp_path, figures, set_up, seed
):
    chance = random.Random(f"{set_up.__name__} {seed}")
    policy = {"approval": "client", "type_to_confirm_above": 10**9}
    async with ForkedTray(home, tmp_path, policy) as tray:
        client, plan = await tray.connect(ERAS[seed % 2], has_forms=True), tray.kite.call(set_up)
        stall = tray.wire.hang(*chance.choice(plan.writes), after=chance.random() < 0.5)
        call = client.call(plan.tool, **plan.arguments)
        await eventually(lambda: call.form or call.reply.done())
        assert call.form, call.reply.result().text
        last_call = call.answer(YES)
        await eventually(lambda: stall.hits)

        tray.kill()

        assert (await last_call).text.startswith(UNKNOWN)
        async with opened_journal(home) as journal:
            (entry,) = await journal.left_open()
        journalled_as_sent = [it for it in entry.attempts if it.state != "unsent"]
        tray.wire.heal()
        await tray.start()
        await client.reconnected()
        await client.call("orders", mode="approval_status", approval_id=entry.id)
        assert len(tray.wire.writes) <= len(journalled_as_sent)  # nothing resumed
        async with opened_journal(home) as journal:
            entry = await journal.get(entry.id)
        assert entry.is_finished
        plans.check_reported_truly(entry, tray.wire)
        tray.kite.call(plan.check_account)
    figures["kills in the middle of a plan"] += 1


async def kill_during(step, tray, client, number):
    call = client.call(
        "orders",
        mode="place",
        tradingsymbol="ITC",
        transaction_type="BUY",
        quantity=1 + number % 5,
        product="CNC",
        order_type="LIMIT",
        price=round(390 + number // 5 * 0.05, 2),
    )
    await eventually(lambda: call.form or call.reply.done())
    assert call.form, call.reply.result().text
    tag = re.search(r"Tag: (\w+)", call.form["params"]["message"])[1]
    approval_id, _ = await journalled(tray, tag)
    answers = []
    await step(tray, lambda: answers.append(call.answer(YES)), tag)
    return tag, approval_id, answers[0]


async def until_settled(status):
    async def settled():
        reply = await status()
        return not reply.text.startswith(UNKNOWN) and reply.value

    return await eventually(settled)
