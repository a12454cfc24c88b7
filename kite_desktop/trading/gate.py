"""The one gate. Everything that can move money takes the path of `_process`, top to bottom:

arrange → admit → journal → check policy → ask → reserve → check and send each step → announce
"""

import asyncio
import contextlib
import functools
import logging
import secrets
from collections.abc import AsyncIterator

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import Login
from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.history.service import History
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.approval import admission, daily_cap
from kite_desktop.trading.approval.approval import Approval, Approver, Caller
from kite_desktop.trading.approval.cooldown import Cooldown
from kite_desktop.trading.approval.repeats import warn_of_history
from kite_desktop.trading.approval.tax_note import add_tax_note
from kite_desktop.trading.approval.unlisted_orders import still_to_send
from kite_desktop.trading.errors import ApprovalFailed, storage_failed
from kite_desktop.trading.execution.announcer import Announcer
from kite_desktop.trading.execution.browser_handover import check_page_can_carry
from kite_desktop.trading.execution.executor import Executor
from kite_desktop.trading.execution.follower import Follower
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.planning.arrange import arrange, read_for_arranging, reader_for
from kite_desktop.trading.planning.stops import check_not_closed
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.risk import daily_loss
from kite_desktop.trading.risk.assessment import Assessment
from kite_desktop.trading.risk.limits import policy_verdict

_QUITTING = "Kite Desktop is quitting."
_FAULT = "Kite Desktop hit a fault; see its log."

log = logging.getLogger(__name__)


class Gate:
    def __init__(
        self,
        dialog: Approver,
        journal: Journal,
        executor: Executor,
        follower: Follower,
        announcer: Announcer,
        cooldown: Cooldown,
        history: History,
    ) -> None:
        self.active: dict[str, Approval] = {}  # oldest first
        self.changed: Signal[[]] = Signal()
        self._dialog = dialog
        self._journal = journal
        self._executor = executor
        self._follower = follower
        self._announcer = announcer
        self._cooldown = cooldown
        self._history = history
        self._tasks = Tasks()
        self._is_closing = False

    @property
    def pending(self) -> list[Approval]:
        return [approval for approval in self.active.values() if approval.is_pending]

    async def propose(
        self,
        account: Account,
        login: Login,
        proposal: Proposal,
        caller: Caller,
        form: Approver | None = None,
    ) -> Approval:
        """Start it on its way; it no longer depends on the caller's task. Raises a UserError.

        `login` is the one that the proposal was made under. `form` is the client's own way to
        ask, used only where the policy says so.
        """
        async with self._arranged(
            secrets.token_hex(8), account, login, proposal, caller
        ) as approval:
            if self._is_closing:
                raise ApprovalFailed("cancelled", _QUITTING)
            if approval.by_browser:
                check_page_can_carry(approval.proposal)
            admission.refuse_repeat(approval, self._others(approval))
            admission.check_room(approval, self.pending)
        self.active[approval.id] = approval
        self._tasks.start(self._process(approval, form))
        self.changed.emit()
        return approval

    async def _process(self, approval: Approval, form: Approver | None) -> None:
        watchdog = asyncio.ensure_future(approval.keep_watch())
        try:
            await self._follower.recover()
            await self._journal.save(approval.entry)
            approval.check()
            if approval.proposal.moves_money:
                await approval.unless_halted(self._ask(approval, form))
            else:
                approval.decide("not_needed")
            self.changed.emit()
            self._tasks.start(self._note(approval))
            await approval.unless_halted(self._reserve(approval))
            await self._executor.carry_out(approval)
        except StorageError as error:
            approval.fail(storage_failed(error))
        except UserError as error:
            approval.fail(error)
        except Exception:
            log.exception("An approval failed")
        finally:
            watchdog.cancel()
            await self._finish(approval)

    async def _ask(self, approval: Approval, form: Approver | None) -> None:
        """Returns only once a person has approved it."""
        policy_store, assessment = approval.account.policy_store, approval.assessment
        await self._assess(approval)
        if daily_loss.is_in_force(approval.account):
            await assessment.caught_up()  # beside the exits ahead of it, it may be no exit

        form = form if policy_store.policy.approval == "client" else None
        has_limit = policy_store.policy.has_cap or self._cooldown.until(approval.account.name)
        if form or has_limit or daily_loss.applies_to(approval.account, assessment.shown):
            await assessment.settled.wait()  # otherwise the dialog doesn't wait for the value
            self._check_limits(approval)

        approver = approval.approver = form if form and not approval.must_type else self._dialog
        approval.entry.decided_in = approver.channel
        approval.check()
        self._tasks.start(self._flush(approval))
        noting = self._tasks.start(add_tax_note(approval, self._history))
        try:
            consent = await approver.ask(approval)
        finally:
            noting.cancel()

        if approver is form and policy_store.policy.approval != "client":
            raise ApprovalFailed("invalid_state", "Approving in the client has been turned off.")
        if not (assessment.is_settled and approval.is_confirmed_by(consent.typed)):
            raise ApprovalFailed("not_confirmed", "It needed a typed confirmation, and had none.")
        approval.decide("approved")
        self._cooldown.count_approval(approval.account.name)

    async def _reserve(self, approval: Approval) -> None:
        """Count it against the day, once nothing else is changing what it changes."""
        proposal = approval.proposal
        if not all(action.allowed_while_paused for action in proposal.actions):
            for other in self._others(approval):
                # Two changes to one thing, sent together, would make something neither showed.
                is_ahead = 0 < other.approved_sequence < approval.approved_sequence
                if is_ahead and proposal.targets & other.proposal.targets:
                    await other.reported.wait()
        approval.check()
        await daily_cap.reserve(approval)

    async def _finish(self, approval: Approval) -> None:
        entry = approval.entry
        try:
            entry.finish(_FAULT)
            if entry.decision == "declined":
                self._cooldown.count_decline(entry.profile, entry.client)
            if daily_cap.give_back(approval.account, entry) or approval.is_counted:
                self._tasks.start(daily_cap.store(approval.account))
            if not self._is_closing:  # or the next run tells the person
                self._announcer.tell_of_ending(approval.account, entry)
            with contextlib.suppress(StorageError):  # it stays in memory; the caller is still told
                await self._journal.save(entry)
        finally:
            del self.active[approval.id]
            approval.reported.set()
            approval.finished.set()
            self.changed.emit()
        if entry.was_sent:
            self._follower.follow(approval.account)
        await approval.assessment.close()

    async def preview(
        self, account: Account, login: Login, proposal: Proposal, caller: Caller
    ) -> tuple[Approval, UserError | None]:
        """The proposal as a dialog would show it, and what would stop it. Nobody is asked."""
        async with self._arranged("", account, login, proposal, caller) as approval:
            try:
                await self._assess(approval)
                await approval.assessment.settled.wait()
                await add_tax_note(approval, self._history)
                approval.check()
                self._check_limits(approval)
                if approval.by_browser:
                    check_page_can_carry(approval.proposal)
            except UserError as obstacle:
                return approval, obstacle
            finally:
                await approval.assessment.close()
        return approval, None

    def withdraw_from(self, connection: object) -> None:
        for approval in self.pending:
            if approval.caller.connection == connection:
                approval.withdraw("The client disconnected.")

    def halt_if_invalid(self) -> None:
        """Call when a login or policy changes, so that even a brief pause stops what is unsent."""
        for approval in list(self.active.values()):
            approval.halt_if_invalid()

    async def close(self) -> None:
        """Withdraw what is unsent, and let requests in flight finish and be recorded."""
        self._is_closing = self._announcer.is_quitting = True
        for approval in self.active.values():
            approval.halt(ApprovalFailed("cancelled", _QUITTING))
        await self._tasks.finish()

    @contextlib.asynccontextmanager
    async def _arranged(
        self, id: str, account: Account, login: Login, proposal: Proposal, caller: Caller
    ) -> AsyncIterator[Approval]:
        """The proposal with its stops and its order of sending. Its reading is closed on error."""
        reader, since = reader_for(account, proposal)

        def work_out(snapshot: Snapshot) -> Approval:
            arranged = arrange(proposal, snapshot)
            if not account.is_practice:  # which trades at all hours
                check_not_closed(arranged.steps, snapshot, account.clock.now())
            return Approval(
                id, account, login, Assessment(account, arranged, reader, since), caller
            )

        try:
            await read_for_arranging(proposal, reader, account.clock, since)
            # A hundred steps take several frames. Nothing else uses this reader's ledger yet.
            yield await asyncio.to_thread(work_out, reader.snapshot)
        except BaseException:
            await reader.close()
            raise

    async def _assess(self, approval: Approval) -> None:
        def unlisted(snapshot: Snapshot) -> list[PendingOrder]:
            ahead = [it for it in self._others(approval) if it.arrival < approval.arrival]
            sent = self._executor.sent.unlisted(approval.account, snapshot)
            return [*still_to_send(approval, ahead), *sent]

        approval.assessment.start(unlisted, functools.partial(policy_verdict, approval.account))
        await warn_of_history(approval, self._journal)

    async def _note(self, approval: Approval) -> None:
        """So that a crash before the first step is sent is still announced."""
        with contextlib.suppress(StorageError):
            await self._journal.save(approval.entry)

    async def _flush(self, approval: Approval) -> None:
        """While the person reads, so that the write after a yes waits for less of the disk."""
        with contextlib.suppress(StorageError):  # that write will meet it again
            await self._journal.save(approval.entry, durable=True)

    def _check_limits(self, approval: Approval) -> None:
        """So that nobody is asked about what would then be stopped."""
        exposure = approval.assessment.exposure
        daily_loss.check(approval.account, exposure, exposure.snapshot)
        daily_cap.check(approval, self._others(approval))
        if not exposure.gets_out:
            self._cooldown.check(approval.account.name)

    def _others(self, approval: Approval) -> list[Approval]:
        """The rest of its profile's approvals that may yet send something, or just have."""
        return [
            other
            for other in self.active.values()
            if other is not approval
            and other.account is approval.account
            and (other.is_pending or other.approved_sequence)
        ]
