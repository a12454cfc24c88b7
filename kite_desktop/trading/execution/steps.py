"""Releasing an approval's steps, each once those that it depends on have filled."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import Literal, Protocol

from kite_desktop.base.errors import UserError
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.execution.browser_handover import MOST_ORDERS_ON_A_PAGE
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.proposals.kite_lists import TIME_ON_ORDER_PAGE
from kite_desktop.trading.proposals.proposal import FILL_TIMEOUT

State = Literal["unsent", "live", "done", "failed"]

MARKET_ORDER_FILLS_IN = 5.0  # seconds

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
            else:
                self._start(
                    [position], sender.send(position, now if step.after else self._clicked_at)
                )
        for page, positions in by_page.items():
            if page == "order page":
                positions = [] if self._is_on_order_page else positions[:MOST_ORDERS_ON_A_PAGE]
            if positions:
                self._start(positions, sender.hand_over(positions, now))
        self._tell(sender)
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
        step, may_go = self._steps[position], True
        for earlier in sorted(step.after):
            state, attempt = self._state(earlier), self._attempts[earlier]
            is_queued = step.is_after_market and self._steps[earlier].is_after_market
            if state == "done" or (is_queued and attempt.status == "accepted"):
                continue
            if state == "unsent" or (state == "live" and (step.follows or self._has_time(earlier))):
                may_go = False
            elif step.follows or not self._trades(earlier):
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
        if self._steps[position].action.is_done(attempt):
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

    def _trades(self, position: int) -> bool:
        step = self._steps[position]
        return bool(step.leg) and any(each.is_on_the_market for each in step.action.adds)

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
        """Of a position that is left open with no stop."""
        filling, waiting = self._filling, self._waiting
        for position, step in enumerate(self._steps):
            state = self._state(position)
            if position in self._told or state in ("unsent", "done") or position in filling:
                continue
            took_a_stop = any(
                self._attempts[at].state == "accepted"
                and any(old.is_stop for old in self._steps[at].action.replaces)
                for at in step.after
            )
            has_stop_waiting = step.leg and any(
                position in self._steps[at].after and self._steps[at].action.adds
                for at in waiting
                if self._steps[at].follows and self._steps[at].leg
            )
            if step.at_market and took_a_stop and not self._is_with_the_person(position):
                sender.tell_of_bare_exit(position)
            elif (
                has_stop_waiting
                and self._attempts[position].filled_quantity
                and self._age(position) >= FILL_TIMEOUT
            ):
                sender.tell_of_part_fill(position)
            else:
                continue
            self._told.add(position)

    async def _wait(self, sender: Sender) -> None:
        """Until a request is answered, or Kite's lists have been read again."""
        busy, entry = self._busy, self._approval.entry
        awaited = {
            at for it in self._waiting for at in self._steps[it].after if self._state(at) == "live"
        }
        is_news = not busy and any(at > self._looked_at for at in self._sent_at.values())
        if not (busy or is_news or self._filling or entry.is_standing_by) and self._is_patient(
            awaited
        ):
            await sender.stand_by()
        interval = _POLL_STANDING_BY if entry.is_standing_by else _POLL_EVERY
        pause = 0 if is_news else self._looked_at + interval - self._clock.monotonic()
        if not busy:
            await self._clock.sleep(pause)
        elif pause > 0 or not awaited:
            with contextlib.suppress(TimeoutError):
                async with self._clock.timeout(pause if awaited else FILL_TIMEOUT):
                    await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)
            return
        self._looked_at = self._clock.monotonic()
        await sender.look()

    def _is_patient(self, awaited: set[int]) -> bool:
        """Whether all that is left may have a long wait ahead of it."""
        return all(
            self._steps[position].follows or self._is_with_the_person(earlier)
            for position in self._waiting
            for earlier in self._steps[position].after & awaited
        )
