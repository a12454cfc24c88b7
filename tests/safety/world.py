"""The app, its clients and a person, with an independent account of which yeses count.

Each action runs to its end, so a write belongs to a yes from the same action, or to none.
"""

import asyncio
import contextlib
import shutil
from dataclasses import dataclass

from tests.safety import ledger
from tests.safety.client import ERAS, LEGACY, YES, Call, Client
from tests.support.clock import MovableClock
from tests.support.logging_in import add_profile, log_in
from tests.support.rig import Rig
from tests.support.waiting import eventually

DEADLINE = 120
NOT_QUITE_YES = [
    {"action": "decline", "content": {"confirm": True}},
    {"action": "cancel"},
    {"action": "accept"},
    {"action": "accept", "content": {"confirm": False}},
    {"action": "accept", "content": {"confirm": "true"}},
    {"action": "accept", "content": {"confirm": 1}},
]


@dataclass(eq=False)
class Asking:
    """A dialog or, if it has no `question`, a client's form."""

    call: Call
    shown: str
    question: object
    approval: object  # only to wait on
    monotonic: float
    wall: float
    is_open: bool = True


class World:
    def __init__(self, home, catalogs, tally):
        self.tally = tally
        self.askings = []
        self._clients = {}
        self._home, self._catalogs = home, catalogs
        self._clock = MovableClock()
        self._policy = {"approval": "desktop", "paused": False, "max_daily_value": None}
        self._allowed, self._writes_checked = [], 0
        self._exposure = self._added_today = 0
        self._exits = contextlib.AsyncExitStack()

    async def start(self):
        shutil.copytree(self._catalogs, self._home / "catalogs", dirs_exist_ok=True)
        self._rig = Rig(self._home, self._clock, logged_in=False)
        await self._exits.enter_async_context(self._rig)
        symbol, held = ledger.POSITION
        price = ledger.PRICES[symbol]
        self._rig.kite.call(lambda kite: kite.set_position(f"NSE:{symbol}", "MIS", held, price))
        self._rig.account = await add_profile(self._rig)
        await self.log_in()
        assert await self._rig.account.catalog.ready(60)
        shutil.copytree(self._home / "catalogs", self._catalogs, dirs_exist_ok=True)

    async def stop(self):
        await self._exits.aclose()

    async def check(self):
        await eventually(lambda: len(self._gate.active) == len(self._gate.pending))
        writes = self._rig.wire.writes[self._writes_checked :]
        self._writes_checked += len(writes)
        for request in map(ledger.Request.from_wire, writes):
            assert request in self._allowed, "sent without an approval"
            self._allowed.remove(request)
            self.tally[f"writes: {request.method} /{request.path.split('/')[1]}"] += 1
        self._allowed.clear()

        before, self._exposure = self._exposure, self._rig.kite.call(ledger.exposure)
        self._added_today += max(self._exposure - before, 0)
        if self._exposure > before and (cap := self._policy["max_daily_value"]) is not None:
            assert self._added_today <= cap
            self.tally["writes under a daily cap"] += 1

    # What clients do

    async def propose(self, who, kind, size):
        """Returns what the person is asked, if anything."""
        tool, arguments = self._rig.kite.call(lambda kite: kind(kite, size))
        client, questions = await self._client(who), self._rig.person.questions
        earlier, before = len(questions), set(self._gate.active)
        call = client.call(tool, **arguments)
        await eventually(lambda: call.reply.done() or call.form or len(questions) > earlier)
        if call.form:
            assert self._policy["approval"] == "client"
            question, shown = None, call.form["params"]["message"]
        elif len(questions) > earlier:
            question = await self._rig.person.next_question()
            shown = question.text
        else:
            self._count_refusal(await call)
            return None
        (approval,) = [it for key, it in self._gate.active.items() if key not in before]
        now = self._clock.monotonic(), self._clock.now().timestamp()
        self.askings.append(Asking(call, shown, question, approval, *now))
        return self.askings[-1]

    async def cancel_call(self, asking):
        if not asking.call.reply.done() and self._is_connected(asking):
            asking.call.cancel()
            await self._withdrawn([asking], "cancelled calls")

    async def disconnect(self, who):
        if client := self._clients.pop(who, None):
            await client.kill()
            own = [it for it in self.askings if it.call.client is client]
            await self._withdrawn(own, "disconnections")

    async def replay(self, asking):
        """Say yes again to a form that has been answered or withdrawn."""
        if not (asking.question or asking.is_open):
            await self._send_form(asking, YES)
            self.tally["replayed forms"] += 1

    async def change_arguments(self, asking):
        if not asking.question and asking.call.client.era != LEGACY:
            asking.is_open = False
            other = _another(asking.call)
            await self._send_form(asking, YES, arguments=other)
            self.tally["forms returned with other arguments"] += 1

    # What the person does

    async def approve(self, *askings):
        """All in the same instant."""
        await asyncio.gather(*[self._say_yes(asking) for asking in askings])

    async def approve_as(self, asking, interruption):
        """The click and the interruption come together, before the app has seen either."""
        if asking.question and asking.question.is_open:
            asking.question.approve()
            await interruption()
            self._allow(asking)
            await self._finished(asking)

    async def refuse(self, asking, response):
        asking.is_open = False
        if not asking.question:
            await self._send_form(asking, response)
        elif asking.question.is_open and asking.approval.must_type:
            asking.question.approve(typed="0")
        elif asking.question.is_open:
            asking.question.decline()
        await self._finished(asking)
        self.tally["refusals by the person"] += 1

    async def set_policy(self, **changes):
        self._policy |= changes
        await self._rig.set_policy(**changes)

    async def set_cap(self, headroom):
        """So much above what the day has used, or no cap."""
        used = self._rig.account.policy_store.used_today
        await self.set_policy(max_daily_value=None if headroom is None else used + headroom)

    async def clear_desk(self):
        """Decline the oldest questions, so that the limits on asking don't end the run."""
        for asking in [it for it in self.askings if it.approval.is_pending][:-3]:
            await self.refuse(asking, NOT_QUITE_YES[0])
        self._rig.core.trading.cooldown.release(self._rig.account.name)

    async def pause(self):
        self._policy["paused"] = True
        for asking in self.askings:
            asking.is_open &= asking.call.arguments["mode"] == "cancel"
        await self._rig.account.policy_store.pause()
        self.tally["pauses"] += 1

    async def log_out(self):
        self._close_all()
        await self._rig.account.session.log_out()
        self.tally["logouts"] += 1

    async def log_in(self):
        if not await self._rig.account.current_login():
            await log_in(self._rig, self._rig.account)

    # What the machine does

    async def wait(self, seconds):
        self._clock.advance(seconds)
        for asking in self.askings:
            if asking.question and asking.is_open and self._is_connected(asking):
                await asking.call  # it answers "awaiting_approval", and can't be cancelled after
        self.tally["clock jumps"] += 1

    async def shift_wall_clock(self, seconds):
        self._clock.shift_wall_clock(seconds)
        self.tally["clock jumps"] += 1

    async def restart(self):
        self._close_all()
        await self._rig.restart()
        self._rig.account = await self._rig.core.profiles.open()
        for client in self._clients.values():
            await client.reconnected()
        self.tally["restarts"] += 1

    @property
    def _gate(self):
        return self._rig.core.trading.gate

    async def _client(self, who):
        """0 and 1 have forms, one in each era. 2 and 3 have none."""
        if who not in self._clients:
            client = Client(self._home, ERAS[who % 2], has_forms=who < 2)
            self._clients[who] = await self._exits.enter_async_context(client)
        return self._clients[who]

    def _is_connected(self, asking):
        return asking.call.client in self._clients.values()

    def _say_yes(self, asking):
        self._allow(asking)
        if not asking.question:
            return self._send_form(asking, YES)
        if asking.question.is_open:
            asking.question.approve()
        return self._finished(asking)

    def _allow(self, asking):
        age = max(
            self._clock.monotonic() - asking.monotonic, self._clock.now().timestamp() - asking.wall
        )
        call = asking.call
        if (
            asking.is_open
            and age < DEADLINE
            and (asking.question or self._policy["approval"] == "client")
            and (not self._policy["paused"] or call.arguments["mode"] == "cancel")
        ):
            for request in ledger.allowed_by(call.tool, call.arguments, asking.shown):
                assert not request.missing_from(asking.shown), asking.shown
                self._allowed.append(request)
            era = "dialog" if asking.question else f"form, {call.client.era}"
            self.tally[f"yeses that count: {era}"] += 1
        else:
            self.tally["yeses that came too late"] += 1
        asking.is_open = False

    async def _send_form(self, asking, response, **changes):
        call = asking.call
        if call.client.era != LEGACY:
            self._count_refusal(
                await call.answer(response, client=await self._client(0), **changes)
            )
        elif self._is_connected(asking):
            call.answer(response)
            await call.client.ask("ping")
        await self._finished(asking)

    async def _withdrawn(self, askings, label):
        for asking in askings:
            self.tally[f"{label} with a question open"] += asking.is_open
            asking.is_open = False
            await self._finished(asking)

    async def _finished(self, asking):
        await eventually(lambda: asking.approval.finished.is_set())

    def _close_all(self):
        for asking in self.askings:
            asking.is_open = False

    def _count_refusal(self, reply):
        assert "hit a fault" not in reply.text
        if reply.text.startswith("Trade approval failed ["):
            self.tally[f"refused: {reply.text.partition('[')[2].partition(']')[0]}"] += 1


def _another(call):
    for name in ("quantity", "rhs_constant", "trigger_id"):
        if name in call.arguments:
            return call.arguments | {name: call.arguments[name] + 1}
    return call.arguments | {"mode": "list"}
