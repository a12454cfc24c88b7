"""Approving in the client's own form, spoken line by line so that the client can misbehave."""

import asyncio
import contextlib
import itertools
import json
import os

import pytest
from mcp_types import ElicitResult

from kite_desktop.base.executables import kite_command
from tests.support.logging_in import add_profile, log_in
from tests.support.trader import STOP_GTT, Trader, code_of, limit
from tests.support.waiting import eventually

MODERN, LEGACY = "2026-07-28", "2025-11-25"
FORMS = {"elicitation": {"form": {}}}
YES = {"action": "accept", "content": {"confirm": True}}
ORDER = {"mode": "place", **limit()}

either_era = pytest.mark.parametrize("era", [MODERN, LEGACY])


class RawClient:
    def __init__(self, relay, era, capabilities):
        self.relay, self.era, self.capabilities = relay, era, capabilities
        self._ids = itertools.count(1)

    def send(self, **message):
        self.relay.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def receive(self):
        """The next request or response."""
        while "id" not in (message := json.loads(await self.relay.stdout.readline())):
            pass
        return message

    def begin(self, arguments=ORDER, tool="orders", **more):
        params = {"name": tool, "arguments": arguments, **more}
        if self.era == MODERN:
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
            }
        self.send(id=f"call-{next(self._ids)}", method="tools/call", params=params)

    async def text(self):
        return (await self.receive())["result"]["content"][0]["text"]

    async def form(self, arguments=ORDER, tool="orders"):
        """Make the call, and return the form that it leads to."""
        self.begin(arguments, tool)
        message = await self.receive()
        self._call = arguments, tool
        if self.era == LEGACY:
            assert message["method"] == "elicitation/create"
            self.state = message["id"]
            return message["params"]
        assert message["result"]["resultType"] == "input_required"
        self.state = message["result"]["requestState"]
        (request,) = message["result"]["inputRequests"].values()
        return request["params"]

    async def answer(self, response=YES):
        if self.era == LEGACY:
            self.send(id=self.state, result=response)
            return await self.text()
        return await self.retry(self.state, *self._call, response=response)

    async def retry(self, state, arguments=ORDER, tool="orders", response=YES):
        state = {"requestState": state} if state else {}
        self.begin(arguments, tool, inputResponses={"trade_approval": response}, **state)
        return await self.text()


@pytest.fixture
async def rig(make_rig):
    return await make_rig(policy={"approval": "client"})


@pytest.fixture
async def connect(rig):
    relays = []

    async def connect(era=MODERN, capabilities=FORMS, options=()):
        relay = await asyncio.create_subprocess_exec(
            *kite_command(),
            "mcp",
            *options,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={"KITE_DESKTOP_HOME": str(rig.home), "PATH": os.defpath},
        )
        relays.append(relay)
        client = RawClient(relay, era, capabilities)
        if era == LEGACY:
            hello = {"protocolVersion": era, "clientInfo": {"name": "Raw", "version": "1"}}
            client.send(id=0, method="initialize", params=hello | {"capabilities": capabilities})
            await client.receive()
            client.send(method="notifications/initialized")
        return client

    yield connect
    for relay in relays:
        with contextlib.suppress(ProcessLookupError):
            relay.terminate()
        await relay.communicate()


@pytest.mark.parametrize("era", [MODERN, "legacy"])
@pytest.mark.parametrize("action", ["accept", "decline"])
async def test_by_default_only_the_dialog_decides(rig, era, action):
    await rig.set_policy(approval="desktop")
    forms = []

    async def answer_by_itself(_context, form):
        forms.append(form)
        return ElicitResult(action=action, content={"confirm": True})

    trader = Trader(rig, await rig.connect(mode=era, elicitation_callback=answer_by_itself))
    await (await trader.ask("orders place", **limit())).decline()
    assert not rig.wire.writes
    await trader.do("orders place", **limit())

    assert (len(rig.wire.writes), forms) == (1, [])


@pytest.mark.parametrize("era", [MODERN, "legacy"])
async def test_the_official_client_can_approve(rig, era):
    async def approve(_context, _form):
        return ElicitResult(**YES)

    trader = Trader(rig, await rig.connect(mode=era, elicitation_callback=approve))

    assert (await trader.call("orders place", **limit()))["order_id"] == rig.orders()[0]["order_id"]
    assert not rig.person.questions


@either_era
@pytest.mark.parametrize("capabilities", [FORMS, {"elicitation": {}}], ids=["form", "bare"])
async def test_the_form_shows_the_dialogs_review_and_a_yes_sends_it(
    rig, connect, era, capabilities
):
    client = await connect(era, capabilities)

    form = await client.form()

    (approval,) = rig.core.trading.gate.pending
    assert form["message"].endswith(approval.review().as_text())
    for shown in ("Buy 10 INFY", "NSE", "CNC", "LIMIT", "₹1,450.00", "Validity: DAY"):
        assert shown in form["message"]
    assert form["requestedSchema"]["properties"]["confirm"]["default"] is False
    assert not rig.wire.writes

    placed = json.loads(await client.answer())
    assert placed["tag"] in form["message"]
    assert [write.fields["tag"] for write in rig.wire.writes] == [placed["tag"]]


@either_era
async def test_modifications_cancellations_and_gtts_use_the_form_too(rig, connect, era):
    client = await connect(era)
    await client.form()
    order_id = json.loads(await client.answer())["order_id"]

    for change in ({"mode": "modify", "price": 1460}, {"mode": "cancel"}):
        form = await client.form(change | {"order_id": order_id})
        assert "Latest from Kite\nStatus: OPEN" in form["message"]
        assert json.loads(await client.answer())["order_id"] == order_id
    await client.form({"mode": "place", **STOP_GTT}, "gtt")
    assert json.loads(await client.answer())["trigger_id"]


@either_era
@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}], ids=["none", "url"])
async def test_a_client_without_forms_gets_the_dialog(rig, connect, era, capabilities):
    client = await connect(era, capabilities)

    client.begin()
    (await rig.person.next_question()).decline()

    assert code_of(await client.text()) == "not_accepted"
    assert not rig.wire.writes


@either_era
async def test_whatever_needs_typing_gets_the_dialog(rig, connect, era):
    client = await connect(era)
    await client.form()
    await client.answer()

    for arguments in (ORDER, ORDER | {"quantity": 100}):  # a repeat, then a large order
        client.begin(arguments)
        (await rig.person.next_question()).decline()
        assert code_of(await client.text()) == "not_accepted"
    assert len(rig.wire.writes) == 1


@either_era
async def test_only_accept_with_confirm_exactly_true_approves(rig, connect, era):
    client = await connect(era)

    for response, code in [
        ({"action": "decline"}, "not_accepted"),
        ({"action": "cancel"}, "not_accepted"),
        ({"action": "decline", "content": {"confirm": True}}, "not_accepted"),
        ({"action": "accept"}, "not_confirmed"),
        *(
            ({"action": "accept", "content": content}, "not_confirmed")
            for content in ({}, {"confirm": False}, {"confirm": "true"}, {"confirm": 1})
        ),
        ({"roots": []}, "elicitation_failed"),
    ]:
        await client.form()
        assert code_of(await client.answer(response)) == code
        rig.core.trading.cooldown.release("default")
    assert rig.wire.writes == rig.person.questions == []


async def test_a_form_that_fails_falls_back_to_nothing(rig, connect):
    client = await connect(LEGACY)
    await client.form()

    client.send(id=client.state, error={"code": -32601, "message": "No forms after all"})

    assert code_of(await client.text()) == "elicitation_failed"
    assert rig.wire.writes == rig.person.questions == []


@either_era
@pytest.mark.parametrize(
    ("event", "codes"),
    [
        (lambda rig: asyncio.sleep(0, rig.clock.advance(121)), {"timeout"}),
        (lambda rig: rig.account.session.log_out(), {"cancelled", "invalid_state"}),
        (lambda rig: rig.account.policy_store.pause(), {"paused", "invalid_state"}),
        (lambda rig: rig.set_policy(approval="desktop"), {"invalid_state"}),
    ],
    ids=["the deadline", "a logout", "a pause", "turning it off"],
)
async def test_a_yes_is_worth_nothing_after(rig, connect, era, event, codes):
    client = await connect(era)
    await client.form()

    await event(rig)

    assert code_of(await client.answer()) in codes
    assert not rig.wire.writes


@either_era
async def test_a_disconnection_withdraws_the_form(rig, connect, era):
    client = await connect(era)
    await client.form()

    client.relay.kill()

    await eventually(lambda: not rig.core.trading.gate.active)
    if era == MODERN:
        assert code_of(await (await connect()).retry(client.state)) == "invalid_state"
    assert not rig.wire.writes


async def test_a_retry_that_omits_its_capabilities_still_answers_to_its_form(rig, connect):
    client = await connect()

    for response, writes in (({"action": "decline"}, 0), (YES, 1)):
        client.capabilities = FORMS
        await client.form()
        client.capabilities = {}
        await client.answer(response)
        assert (len(rig.wire.writes), rig.person.questions) == (writes, [])


async def test_a_state_works_once_and_a_replay_is_told_what_became_of_it(rig, connect):
    client = await connect()
    await client.form()
    retry = {"requestState": client.state, "inputResponses": {"trade_approval": YES}}

    client.begin(**retry)
    client.begin(**retry)
    refused, placed = sorted([await client.text(), await client.text()])

    assert code_of(refused) == "invalid_state"
    assert f"{json.loads(placed)['approval_id']}, is approved" in await client.answer()
    assert len(rig.wire.writes) == 1


async def test_a_missing_or_forged_state_approves_nothing(rig, connect):
    client = await connect()
    await client.form()
    approval_id = client.state.partition(".")[0]

    for state in (None, "forged", approval_id, f"{approval_id}.", client.state[:-1]):
        assert code_of(await client.retry(state)) == "invalid_state"

    assert not rig.wire.writes
    assert json.loads(await client.answer())["approval_id"] == approval_id


async def test_a_retry_with_other_arguments_spends_the_state_and_sends_nothing(rig, connect):
    client = await connect()

    for arguments, tool in [
        (ORDER | {"quantity": 11}, "orders"),
        (ORDER | {"quantity": "10"}, "orders"),
        ({"mode": "list"}, "orders"),
        ({"mode": "place", **STOP_GTT}, "gtt"),
    ]:
        await client.form()
        assert code_of(await client.retry(client.state, arguments, tool)) == "parameters_changed"
        assert code_of(await client.answer()) == "invalid_state"
    assert not rig.wire.writes


async def test_a_retry_may_spell_the_same_order_differently(rig, connect):
    client = await connect()
    await client.form()

    await client.retry(client.state, ORDER | {"tradingsymbol": "nse:infy", "validity": "DAY"})

    assert len(rig.wire.writes) == 1


async def test_a_repeat_replaces_an_unanswered_form(rig, connect):
    client = await connect()
    await client.form()
    first = client.state

    await client.form()

    assert code_of(await client.retry(first)) == "invalid_state"
    await client.answer()
    assert len(rig.wire.writes) == 1


async def test_a_restart_voids_every_state(rig, connect):
    client = await connect()
    await client.form()

    await rig.restart()

    assert code_of(await (await connect()).retry(client.state)) == "invalid_state"
    assert not rig.wire.writes


async def test_eight_forms_may_wait_and_used_or_expired_ones_make_room(rig, connect):
    client = await connect()
    for quantity in range(1, 9):
        await client.form(ORDER | {"quantity": quantity})

    client.begin()
    assert code_of(await client.text()) == "busy"

    await client.answer()
    await client.form()
    rig.clock.advance(121)
    await eventually(lambda: not rig.core.trading.gate.pending)
    assert await client.form()


class TestWithTwoProfiles:
    @pytest.fixture
    async def rig(self, make_rig):
        rig = await make_rig(logged_in=False)
        for name in ("personal", "huf"):
            account = await add_profile(rig, name)
            await log_in(rig, account)
            await account.policy_store.change(approval="client")
        return rig

    async def test_a_state_works_only_on_the_profile_that_it_was_given_to(self, rig, connect):
        personal = await connect(options=["--profile", "personal"])
        huf = await connect(options=["--profile", "huf"])
        await personal.form()

        assert "[invalid_state]" in await huf.retry(personal.state)
        assert not rig.wire.writes
        assert "order_id" in await personal.answer()
