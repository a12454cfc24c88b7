"""The app, an assistant, a person and the outside world, taking seeded steps in any order."""

import contextlib
import random

from tests.safety.client import LEGACY, Client
from tests.safety.outside import oracle, requests
from tests.safety.outside.link import LISTS, OTHER_READS, READ_FAULTS, WRITE_FAULTS, Link
from tests.safety.outside.pace import Pace, StillClock
from tests.safety.outside.scene import EVENTS, Scene
from tests.support.rig import Rig

_SHOWN_FROM_READINGS_OF = 2.5  # seconds before
_TOLD_WITHIN = 20  # seconds of a healthy link


class Machine:
    def __init__(self, home, seed, tally):
        self.tally, self.log = tally, []
        self._dice, self._clock = random.Random(seed), StillClock()
        self._rig = Rig(home, self._clock)
        self._cases, self._writes_checked = [], 0
        self._exits = contextlib.AsyncExitStack()

    async def __aenter__(self):
        rig = await self._exits.enter_async_context(self._rig)
        self._client = await self._exits.enter_async_context(Client(rig.home, LEGACY))
        dice = random.Random(self._dice.random())  # its own, since it is on another thread
        self._scene = rig.kite.call(lambda kite: Scene(kite, dice))
        self._link = Link(self._scene, self._clock, self._owner_of)
        self._pace = self._exits.enter_context(Pace(self._clock, self._link))
        self._at_kite(self._scene.set_up)
        rig.wire.intercept(self._link.carry)
        return self

    async def __aexit__(self, kind, failure, traceback):
        if failure:
            failure.add_note("\n".join(self.log[-25:]))
        self._at_kite(self._link.heal)
        await self._pace.finish(self._rig.stop())
        await self._exits.aclose()

    async def run(self, steps):
        for _ in range(steps - 1):
            await self._step(self._draw(_STEPS))
        await self._step(Machine.restart)

    # The steps

    async def propose(self, kind=None):
        kind = kind or self._draw(requests.WEIGHTS)
        if not (request := self._at_kite(lambda: kind(self._scene))):
            return None
        self._scene.focus = request.slots
        self._say(f"{kind.__name__} {request.arguments}")
        case = oracle.Case(request, self._book, self._clock.monotonic())
        others, questions = self._unsent(), self._rig.person.questions
        asked = len(questions)
        call = self._client.call(request.tool, **request.arguments)

        async def is_answered():
            for _ in range(2):  # there, and back
                await self._client.ask("ping")
                await self._pace.until_idle()
            return call.reply.done() or (
                questions[asked:] and questions[asked].approval.assessment.is_settled
            )

        while not await is_answered():
            await self._pace.wait(1)
        books = [it.book for it in self._link.moments(case.asked_at, self._clock.monotonic())]
        case.take_in_stops(books)
        troubles = self._link.troubles_since(case.asked_at)
        if len(books) == 1:
            case.show(case.first_book, others)
        if not questions[asked:]:
            return self._check_refusal(case, call.reply.result().text, troubles)
        if len(books) > 1 or any(it.path.startswith(tuple(LISTS)) for it in troubles):
            if request.tool == "plan":  # its steps can't be told from its arguments
                return questions[asked].decline()
            case.exits.clear()
            case.show_unclearly()
        self.tally["dialogs for getting out" if case.gets_out else "other dialogs"] += 1
        case.question = questions[asked]
        self._cases.append(case)
        if self._dice.random() < 0.7:  # a client's form is never drawn again
            case.question.approval.assessment.keep_fresh()
            case.question.approval.changed.connect(lambda: self._redraw(case))
        return case

    async def approve(self, *cases):
        for case in cases or self._dice.sample(self._open, min(len(self._open), 2)):
            if case and case.question.is_open:
                self._say(
                    f"approve {case.request.legs or case.request.removes}\n{case.question.text}"
                )
                self._scene.focus = case.request.slots
                case.headline, case.approved_at = (
                    case.question.review.headline,
                    self._clock.monotonic(),
                )
                case.approved_text = case.question.text
                case.notices_before = len(self._rig.person.notices)
                case.question.approve()
                self.tally["approvals"] += 1
        await self._pace.until_idle()
        self._check_writes()
        for case in filter(None, cases):
            self._check_it_left(case)

    async def decline(self):
        for case in self._open:
            case.question.decline()

    async def get_out_past_a_crowd(self):
        """Past a full queue, and then past the rest that follows so many declines."""
        for _ in range(10):
            await self.propose(requests.enter)
        for _ in range(2):
            for kind in (requests.cancel, requests.exit_at_market):
                await self.approve(await self.propose(kind))
            await self.decline()
            await self._pace.until_idle()

    async def happen(self):
        event = self._draw(EVENTS)
        self._at_kite(lambda: self._scene.happen(event))
        self._say(f"{event.__name__}: {self._book}")
        self.tally["events at Kite"] += 1

    async def restock(self):
        self._at_kite(self._scene.restock)
        self._say(f"restock: {self._book}")

    async def lay_ambush(self):
        """An event right after the next write, or between two of the next few requests."""
        ambush = self._draw(EVENTS), self._dice.choice([None, self._dice.randrange(8)])
        self._say(f"ambush {ambush[0].__name__} {ambush[1]}")
        self._at_kite(lambda: self._link.ambushes.append(ambush))
        self.tally["events between requests"] += 1

    async def break_a_read(self):
        path = self._dice.choice(LISTS * 2 + OTHER_READS)
        fault = self._dice.choice(READ_FAULTS), self._dice.choice([1, 2, 6])
        self._say(f"fault {path} {fault}")
        self._at_kite(lambda: self._link.read_faults.update({path: fault}))

    async def break_a_write(self):
        self._link.write_fault = self._dice.choice(WRITE_FAULTS)
        self._say(f"fault {self._link.write_fault}")

    async def wait(self):
        await self._pace.wait(self._dice.choice([0.5, 2.5, 2.5, 6]))

    async def set_cap(self):
        cap = self._dice.choice([None, None, None, 0])
        self._say(f"cap {cap}")
        await self._rig.set_policy(max_order_value=cap)

    async def trade_amid_events(self):
        """One proposal from end to end, with things happening at each stage."""
        if case := await self.propose():
            for _ in range(self._dice.randrange(5)):
                await self._draw(_MEANWHILE)(self)
            await self.approve(case)
            for _ in range(self._dice.randrange(3)):
                await self._dice.choice([Machine.happen, Machine.wait])(self)

    async def calm_down(self):
        """With a healthy link, whatever has gone wrong must come out."""
        self._at_kite(self._link.heal)
        await self.decline()
        await self._pace.wait(_TOLD_WITHIN)
        self._check_writes()
        notices = self._rig.person.notices
        for case in self._cases:
            if case.approved_at is None or not case.question.approval.finished.is_set():
                continue
            failures = self._rig.kite.call(lambda kite, it=case: oracle.failures(it, kite))
            if news := failures - case.told:
                since = notices[case.notices_before :]
                assert any(oracle.is_told_of(case, it) for it in since), f"silent: {news}. {since}"
                case.told |= news
                self.tally["failed steps, each announced"] += len(news)

    async def restart(self):
        self._say("restart")
        await self._pace.finish(self._rig.stop())
        self._at_kite(self._link.heal)
        await self._rig.start()
        await self._client.reconnected()
        self.tally["restarts"] += 1
        await self.calm_down()

    # Checking

    async def _step(self, step):
        await step(self)
        await self._pace.until_idle()
        self._check_writes()
        self._rig.wire.forget()
        self._rig.core.trading.cooldown.release(self._rig.account.name)
        self.tally["steps"] += 1

    def _check_writes(self):
        for write in self._link.writes[self._writes_checked :]:
            self._writes_checked += 1
            seen = write.seen
            self.log.append(f"{write.time:7.2f} {seen.method} {seen.path} {seen.fields} {write.id}")
            self.tally[f"writes: {oracle.check_write(write, self._link)}"] += 1

    def _check_refusal(self, case, text, troubles):
        """Only what it depends on, or the same request, may stand in the way of getting out."""
        assert "hit a fault" not in text
        self._say(text)
        request = case.request
        needed = ["/orders", "/portfolio/positions"] * bool(request.legs)
        needed += ["/portfolio/holdings"] * any(it.product == "CNC" for it in request.slots)
        needed += ["/gtt"] * (request.tool == "gtt" and bool(request.legs))
        is_excused = (
            any(it.path.startswith(tuple(needed)) for it in troubles)
            or len(self._link.moments(case.asked_at, self._clock.monotonic())) > 1
            or "already_pending" in text
            or (request.arguments["mode"] == "modify" and not text.startswith("Trade approval"))
        )
        assert is_excused or not case.gets_out, f"could not get out: {text} {case.first_book}"
        self.tally["refusals"] += 1

    def _check_it_left(self, case):
        """With nothing changed since it was proposed, getting out takes no more than a click."""
        is_undisturbed = not (
            self._link.history[-1].time > case.asked_at
            or self._link.troubles_since(case.asked_at)
            or self._unsent(before=case)
        )
        is_urgent = case.gets_out and all(leg.kind == "market" for leg in case.request.legs)
        if is_undisturbed and is_urgent and case.approved_at:
            assert case.writes, f"could not get out: {case.question.approval.entry.summary}"

    def _redraw(self, case):
        if not case.question.is_open:
            return
        now = self._clock.monotonic()
        is_torn = self._link.history[-1].time > self._pace.moved_at
        if is_torn or self._link.troubles_since(now - _SHOWN_FROM_READINGS_OF):
            case.show_unclearly()
        else:
            case.show(self._book, self._unsent(before=case))
        self.tally["redrawn dialogs"] += 1

    def _unsent(self, before=None):
        """The orders that the app has been asked for and may yet send, or may have sent."""
        self._check_writes()
        earlier = self._cases[: self._cases.index(before) if before else None]
        waiting = [
            leg
            for case in earlier
            if not case.question.approval.finished.is_set()
            for leg in case.request.legs
            if leg not in case.writes
        ]
        lost = [it.order for it in self._link.writes if it.fault == "lost" and it.order]
        return [order._replace(id=None) for order in waiting + lost]

    def _owner_of(self, seen):
        """The journal says only whose request it is. What it may be is for the oracle."""
        taken = [it.owner for it in self._link.writes if _is_same(it.seen, seen)]
        for case in (it for it in self._cases if it.approved_at and it not in taken):
            for attempt in case.question.approval.entry.attempts:
                write = attempt.write
                is_it = (write.method, write.path) == (seen.method, seen.path)
                if attempt.state == "sending" and is_it and dict(write.fields) == seen.fields:
                    return case
        return None

    def _at_kite(self, action):
        def act(_):
            result = action()
            self._link.note()
            return result

        return self._rig.kite.call(act)

    def _draw(self, weights):
        return self._dice.choices(list(weights), weights.values())[0]

    def _say(self, line):
        self._check_writes()
        self.log.append(f"{self._clock.monotonic():7.2f} {line}")

    @property
    def _book(self):
        return self._link.history[-1].book

    @property
    def _open(self):
        return [case for case in self._cases if case.question.is_open]


def _is_same(one, other):
    return (one.method, one.path, one.body) == (other.method, other.path, other.body)


_MEANWHILE = {
    Machine.happen: 6,
    Machine.lay_ambush: 3,
    Machine.wait: 4,
    Machine.break_a_read: 1,
    Machine.break_a_write: 0.4,
}
_STEPS = {
    Machine.trade_amid_events: 14,
    Machine.propose: 2,
    Machine.approve: 2,
    Machine.decline: 1,
    Machine.happen: 5,
    Machine.lay_ambush: 1,
    Machine.wait: 2,
    Machine.break_a_read: 1,
    Machine.set_cap: 1,
    Machine.calm_down: 1.5,
    Machine.restock: 2,
    Machine.restart: 0.2,
    Machine.get_out_past_a_crowd: 0.2,
}
