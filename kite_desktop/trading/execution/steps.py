"""Releasing an approval's steps, each once those that it depends on have filled."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import Literal, Protocol

from kite_desktop.base.errors import UserError
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.execution import overfills
from kite_desktop.trading.execution.browser_handover import MOST_ORDERS_ON_A_PAGE
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.proposals.kite_lists import TIME_ON_ORDER_PAGE
from kite_desktop.trading.proposals.proposal import FILL_TIMEOUT

State = Literal["unsent", "live", "done", "failed"]

MARKET_ORDER_FILLS_IN = 5.0  # seconds

# Few enough that an exit whose stop has just gone is never far back in the queue.
_MOST_QUEUED = 4
_POLL_EVERY = 0.3
_POLL_STANDING_BY = 2.0


class Sender(Protocol):
    """`since` is the earliest time from which a reading of the account will do."""

    async def send(self, position: int, since: float) -> None: ...

    async def hand_over(self, positions: list[int], since: float) -> None: ...

    async def look(self) -> None:
        """Bring the attempts up to date with Kite's lists."""

    async def stand_by(self) -> None: ...

    def tell_of_part_fill(self, position: int) -> None: ...

    def tell_of_raised_entry(self, news: str) -> None: ...

    def tell_of_bare_exit(self, position: int) -> None: ...


class StepRunner:
    def __init__(self, approval: Approval) -> None:
        self.errors: dict[int, UserError] = {}  # why each step was held back
        self._approval = approval
        self._steps = approval.assessment.shown.steps
        self._attempts = approval.entry.attempts
        self._clock = approval.account.clock
        self._clicked_at = self._clock.monotonic()
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._sent_at: dict[int, float] = {}
        self._looked_at = self._clicked_at
        self._told: set[int] = set()
        self._raises_told: set[str] = set()

    async def run(self, sender: Sender) -> None:
        """Return once every step has been sent or held back."""
        try:
            while self._release(sender):
                await self._approval.unless_halted(self._wait(sender))
        except ApprovalFailed as halt:
            for position in self._waiting:
                self.hold_back(position, halt)
        finally:
            await asyncio.gather(*self._tasks.values())  # a request in flight finishes
        self._tell(sender)

    def hold_back(self, position: int, error: UserError) -> None:
        if self._attempts[position].is_waiting:
            self.errors[position] = error
            # Without the error's advice, whose "nothing was sent" may be untrue of other steps.
            self._attempts[position].problem = Problem(reason=error.reason, code=error.code)

    @property
    def _waiting(self) -> list[int]:
        return [
            at for at, it in enumerate(self._attempts) if it.is_waiting and at not in self._tasks
        ]

    @property
    def _busy(self) -> list[asyncio.Task[None]]:
        return [task for task in self._tasks.values() if not task.done()]

    def _release(self, sender: Sender) -> bool:
        """Start what may go, and hold back what never can. False once there is nothing more."""
        ready = [position for position in self._waiting if self._may_go(position)]
        now = self._clock.monotonic()
        by_page: dict[str, list[int]] = {}
        for position in ready:
            step = self._steps[position]
            if self._approval.by_browser and step.action.kite_page:
                by_page.setdefault(step.action.kite_page, []).append(position)
            elif sum(self._attempts[at].is_waiting for at in self._tasks) < _MOST_QUEUED:
                since = now if step.after else self._clicked_at
                self._start([position], sender.send(position, since))
        for page, positions in by_page.items():
            if page == "order page":
                positions = [] if self._is_on_order_page else positions[:MOST_ORDERS_ON_A_PAGE]
            if positions:
                self._start(positions, sender.hand_over(positions, now))
        self._tell(sender)
        self._tell_of_raised_entries(sender)
        return bool(self._waiting or self._busy or self._filling)

    def _start(self, positions: list[int], sending: Awaitable[None]) -> None:
        async def send() -> None:
            try:
                await sending
            except UserError as error:
                for position in positions:
                    self.hold_back(position, error)
            self._sent_at |= dict.fromkeys(positions, self._clock.monotonic())

        self._tasks |= dict.fromkeys(positions, asyncio.ensure_future(send()))

    def _may_go(self, position: int) -> bool:
        step = self._steps[position]
        ahead = () if self._is_with_the_person(position) else step.behind  # a page keeps its order
        may_go = all(self._state(at) != "unsent" for at in ahead)
        for earlier in sorted(step.after):
            state, attempt = self._state(earlier), self._attempts[earlier]
            is_queued = step.is_after_market and self._steps[earlier].is_after_market
            if state == "done" or (is_queued and attempt.status == "accepted"):
                continue
            if state == "unsent" or (state == "live" and (step.follows or self._has_time(earlier))):
                may_go = False
            elif step.follows or not self._steps[earlier].trades:
                continue  # however that ended, the last check judges this by what is then held
            else:
                reason = f"It depends on '{attempt.headline}', which {self._failure(earlier)}."
                self.hold_back(position, ApprovalFailed("parameters_changed", reason))
                return False
        return may_go

    def _state(self, position: int) -> State:
        attempt = self._attempts[position]
        if position not in self._sent_at:
            return "unsent" if attempt.is_waiting or position in self._tasks else "failed"
        if self._steps[position].is_done(attempt):
            return "done"
        return "live" if attempt.has_live_orders or attempt.is_unsettled else "failed"

    def _has_time(self, position: int) -> bool:
        attempt = self._attempts[position]
        if self._is_with_the_person(position):
            return self._age(position) < TIME_ON_ORDER_PAGE.total_seconds()
        return attempt.status == "accepted" and self._age(position) < FILL_TIMEOUT

    def _failure(self, position: int) -> str:
        attempt = self._attempts[position]
        if attempt.status == "unknown":
            return "has an unknown outcome"
        if self._is_with_the_person(position):
            return "was not seen to fill"
        if attempt.status == "accepted":
            return f"did not fill within {FILL_TIMEOUT} s"
        return "was not sent" if attempt.state == "unsent" else "did not go through in full"

    def _age(self, position: int) -> float:
        """The wall clock counts a sleep, and the monotonic one can't be set back."""
        started = self._attempts[position].started_at or self._clock.now()
        by_wall = (self._clock.now() - started).total_seconds()
        return max(by_wall, self._clock.monotonic() - self._sent_at[position])

    def _is_with_the_person(self, position: int) -> bool:
        return self._approval.by_browser and bool(self._steps[position].action.kite_page)

    @property
    def _is_on_order_page(self) -> bool:
        return any(
            self._steps[at].action.kite_page == "order page"
            and (
                at not in self._sent_at or (self._attempts[at].is_unsettled and self._has_time(at))
            )
            for at in self._tasks
        )

    @property
    def _filling(self) -> list[int]:
        """A plan's orders at the market, for as long as they may be expected to fill."""
        return [
            at
            for at in (self._sent_at if len(self._steps) > 1 else ())
            if self._steps[at].at_market and not self._is_with_the_person(at)
            if self._attempts[at].has_live_orders and self._age(at) < MARKET_ORDER_FILLS_IN
        ]

    def _tell(self, sender: Sender) -> None:
        """Of a position that is left open with no stop, once."""
        filling = self._filling
        for position in range(len(self._steps)):
            if position in self._told or position in filling:
                continue
            if self._is_bare_exit(position):
                self._told.add(position)
                sender.tell_of_bare_exit(position)
            elif self._is_part_filled_entry(position):
                self._told.add(position)
                sender.tell_of_part_fill(position)

    def _tell_of_raised_entries(self, sender: Sender) -> None:
        """While their stops still wait. After that, the notice of the plan's ending has it."""
        for position in {earlier for at in self._waiting for earlier in self._steps[at].after}:
            news = overfills.past_its_stop(self._approval, position)
            if news and news not in self._raises_told:
                self._raises_told.add(news)
                sender.tell_of_raised_entry(news)

    def _is_bare_exit(self, position: int) -> bool:
        """Whether an exit or a conversion took a stop order away, and failed or is slow."""
        step = self._steps[position]
        if not (step.at_market or step.action.transfers) or self._is_with_the_person(position):
            return False
        return self._state(position) in ("live", "failed") and any(
            self._attempts[at].state == "accepted"
            and any(old.is_stop for old in self._steps[at].action.replaces)
            for at in step.after
        )

    def _is_part_filled_entry(self, position: int) -> bool:
        if not (self._attempts[position].filled_quantity and self._state(position) == "live"):
            return False
        waiting = (self._steps[at] for at in self._waiting)
        has_stop_to_come = any(it.follows and it.leg and position in it.after for it in waiting)
        return has_stop_to_come and self._age(position) >= FILL_TIMEOUT

    async def _wait(self, sender: Sender) -> None:
        """Until a request is answered, or Kite's lists have been read again."""
        awaited = {
            earlier
            for position in self._waiting
            for earlier in self._steps[position].after
            if self._state(earlier) == "live"
        }
        until_next_look = self._looked_at + _POLL_EVERY - self._clock.monotonic()
        if (busy := self._busy) and (until_next_look > 0 or not awaited):
            with contextlib.suppress(TimeoutError):
                async with self._clock.timeout(until_next_look if awaited else _POLL_EVERY):
                    await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)
            return
        if not busy and self._looked_at > max(self._sent_at.values(), default=0):
            await self._rest(sender, awaited)
        self._looked_at = self._clock.monotonic()
        await sender.look()

    async def _rest(self, sender: Sender, awaited: set[int]) -> None:
        """Between two looks. If all that is left may have a long wait, the caller is answered."""
        is_patient = not self._filling and all(
            self._steps[position].follows or self._is_with_the_person(earlier)
            for position in self._waiting
            for earlier in self._steps[position].after & awaited
        )
        if is_patient and not self._approval.entry.is_standing_by:
            await sender.stand_by()
        await self._clock.sleep(_POLL_STANDING_BY if is_patient else _POLL_EVERY)
