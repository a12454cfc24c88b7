"""Carries out what was approved: each request is checked, journalled, then sent once only."""

import asyncio
import contextlib
from dataclasses import dataclass, field

from pydantic import ValidationError

from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.signals import Signal
from kite_desktop.broker.dispatch import Dispatch
from kite_desktop.broker.errors import AddressRefused, NeedsAuthorisation, Uncertain
from kite_desktop.broker.rate_limiter import Turn
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.approval.last_check import LastCheck
from kite_desktop.trading.approval.unlisted_orders import SentWrite, SentWrites
from kite_desktop.trading.errors import ApprovalFailed, storage_failed
from kite_desktop.trading.execution import overfills
from kite_desktop.trading.execution.announcer import Announcer
from kite_desktop.trading.execution.browser_handover import Handover
from kite_desktop.trading.execution.follower import Follower
from kite_desktop.trading.execution.steps import StepRunner
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.action import LocalAction

_CHASE_DELAYS = (0, 0.5, 1.5)  # before an outcome is called unknown; the follower goes on after


class Executor:
    def __init__(
        self,
        journal: Journal,
        follower: Follower,
        announcer: Announcer,
        handover: Handover,
        frontend: Frontend,
    ) -> None:
        self.journal = journal
        self.follower = follower
        self.announcer = announcer
        self.handover = handover
        self.sent = SentWrites(journal)
        self.left_bare: Signal[[Approval, int]] = Signal()  # an exit's stop went, and it did not
        self._frontend = frontend

    async def carry_out(self, approval: Approval) -> None:
        """Leaves what happened in the entry's attempts. Raises only if nothing was sent."""
        runner, entry, clock = StepRunner(approval), approval.entry, approval.account.clock
        sending = _Sending(self, approval, runner, LastCheck(approval, self.sent, self._frontend))
        self.announcer.stops_left_behind.watch_resting_exits(entry, approval.assessment.shown)
        await runner.run(sending)
        if not entry.was_sent:
            raise runner.errors[min(runner.errors)]
        if await self.handover.is_wanted_after_refusal(approval):
            try:
                await sending.hand_over(list(range(len(entry.attempts))), clock.monotonic())
            except UserError as error:
                self._frontend.notify(Notice("Kite's page could not be opened", str(error)))
        self.announcer.stops_left_behind.look_after_sending(
            approval.account, approval.assessment.shown
        )
        is_plain_order = entry.shape == "single" and approval.proposal.actions[0].adds
        if not is_plain_order and any(attempt.has_live_orders for attempt in entry.attempts):
            await sending.look()  # to report what has filled by now
        overfills.note_raised_entries(approval)
        await overfills.note_late_fills(approval)


@dataclass(eq=False)
class _Sending:
    """One approval's requests on their way out."""

    executor: Executor
    approval: Approval
    runner: StepRunner
    check: LastCheck
    _in_order: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def send(self, position: int, since: float) -> None:
        """Raises a UserError if it is held back."""
        approval, kite = self.approval, self.approval.account.kite
        if isinstance(action := approval.proposal.actions[position], LocalAction):
            approval.entry.attempts[position].accept(
                await approval.unless_halted(action.apply(approval.account))
            )
            return
        await approval.unless_halted(self.check.read(position, since))
        async with self._in_order:
            lane = approval.proposal.actions[position].lane
            while True:
                turn = await approval.unless_halted(kite.rate_limiter.turn(lane))
                await approval.unless_halted(self.check.reading.refresh(position, since))
                if kite.rate_limiter.renew(lane, turn):  # or Kite would refuse one too many
                    break
            sent = self._judged(position)
            try:
                await approval.commit_to(self.executor.journal, [sent.attempt], "sending")
            except StorageError as error:
                approval.halt(failure := storage_failed(error))
                raise failure from None
            finally:
                if sent.attempt.state == "unsent":
                    sent.answered_at = approval.account.clock.monotonic()
        await self._send_once(sent, Dispatch(kite, sent.attempt.write), turn)
        await self._chase(sent)

    async def hand_over(self, positions: list[int], since: float) -> None:
        approval, checked = self.approval, []
        for position in positions:
            try:
                await approval.unless_halted(self.check.read(position, since))
                checked.append(sent := self._judged(position))
                sent.answered_at = approval.account.clock.monotonic()
            except UserError as error:
                self.runner.hold_back(position, error)
        if checked:
            await self.executor.handover.hand_over(approval, [sent.attempt for sent in checked])

    async def look(self) -> None:
        with contextlib.suppress(ApprovalFailed):
            await self.approval.unless_halted(self.executor.follower.refresh(self.approval.account))

    async def stand_by(self) -> None:
        approval = self.approval
        approval.entry.is_standing_by = True
        self.executor.announcer.tell_of_trouble(approval.account, approval.entry)
        await self._save()
        approval.reported.set()

    def tell_of_part_fill(self, position: int) -> None:
        self.executor.announcer.tell_of_part_fill(self.approval.entry.attempts[position])

    def tell_of_raised_entry(self, news: str) -> None:
        self.executor.announcer.tell_of_raised_entry(news)

    def tell_of_bare_exit(self, position: int) -> None:
        self.executor.left_bare.emit(self.approval, position)

    def _judged(self, position: int) -> SentWrite:
        action, attempt = self.check.judge(position).action, self.approval.entry.attempts[position]
        if action.write != attempt.write:
            shown = self.approval.assessment.shown.steps[position]
            attempt.shrunk_from = None if shown.refits else shown.action.quantity
            attempt.operation, attempt.write = action.operation, action.write
            attempt.headline = action.review().headline
        attempt.existing_ids += action.existing_ids(self.approval.assessment.reader.snapshot)
        return self.executor.sent.add(self.approval.account, action, attempt)

    async def _send_once(self, sent: SentWrite, dispatch: Dispatch, turn: Turn) -> None:
        attempt = sent.attempt
        try:
            reply = await dispatch.send_once(turn)
        except Uncertain as error:
            attempt.state, attempt.problem = "unknown", Problem(reason=error.reason)
        except UserError as error:
            attempt.state, attempt.problem = "refused", Problem.of(error)
            if isinstance(error, AddressRefused):
                attempt.address_refusal = error.reason
            elif isinstance(error, NeedsAuthorisation):
                self.executor.handover.offer_authorisation(sent.account)
        else:
            await self._accept(sent, reply)
        finally:
            sent.answered_at = sent.account.clock.monotonic()
        await self._save()

    async def _accept(self, sent: SentWrite, reply: object) -> None:
        attempt = sent.attempt
        try:
            receipt = sent.action.receipt(attempt, reply)
        except ValidationError:
            attempt.state = "unknown"
            attempt.problem = Problem(reason="Kite's reply had no id in it.")
        else:
            await self.executor.follower.accept(attempt, receipt)

    async def _chase(self, sent: SentWrite) -> None:
        for delay in _CHASE_DELAYS:
            if not sent.attempt.is_unsettled:
                return
            with contextlib.suppress(ApprovalFailed):
                await self.approval.unless_halted(sent.account.clock.sleep(delay))
            await self.look()

    async def _save(self) -> None:
        with contextlib.suppress(StorageError):  # "sending", left on disk, reads as unknown
            await self.executor.journal.save(self.approval.entry)
