"""Carries out what was approved: each request is journalled, then sent once and only once."""

import contextlib
from collections.abc import Mapping

from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import UserError
from kite_desktop.broker.dispatch import Dispatch
from kite_desktop.broker.errors import AddressRefused, KiteError, NeedsAuthorisation, Uncertain
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.writes import Write
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed, reading_rows
from kite_desktop.trading.execution.browser_handover import Handover
from kite_desktop.trading.execution.follower import Follower
from kite_desktop.trading.execution.receipts import receipt_for
from kite_desktop.trading.execution.steps import send_in_steps
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.basket import Basket

_CHASE_DELAYS = (0, 0.5, 1.5)  # before an outcome is called unknown; the follower goes on after


class Executor:
    def __init__(self, journal: Journal, follower: Follower, handover: Handover) -> None:
        self._journal = journal
        self._follower = follower
        self._handover = handover

    def prepare(self, approval: Approval) -> Mapping[Write, Dispatch]:
        """Build the requests beforehand, so that a yes has only to send them."""
        kite = approval.account.kite
        return {it.write: Dispatch(kite, it.write) for it in approval.entry.attempts}

    async def carry_out(self, approval: Approval, prepared: Mapping[Write, Dispatch]) -> None:
        """Leaves what happened in the entry's attempts. Raises only if nothing was sent."""
        if approval.by_browser:
            await self._handover.hand_over(approval)
            return
        attempts = approval.entry.attempts
        wrong_address: list[AddressRefused] = []

        async def send(attempt: Attempt) -> None:
            refusal = await self._attempt(approval, attempt, prepared[attempt.write])
            if isinstance(refusal, AddressRefused):
                wrong_address.append(refusal)

        if isinstance(approval.proposal, Basket):
            await send_in_steps(approval, approval.proposal, send, self._look)
        else:
            await send(attempts[0])
        if len(wrong_address) == len(attempts):
            await self._handover.offer_after_refusal(approval, wrong_address[0])
        elif approval.entry.is_basket or attempts[0].operation == "cancel_order":
            await self._look(approval)  # to report what has filled by now

    async def _attempt(
        self, approval: Approval, attempt: Attempt, dispatch: Dispatch
    ) -> UserError | None:
        """Returns Kite's refusal, if any. Raises ApprovalFailed or StorageError if it is unsent."""
        account = approval.account
        lane = Lane.ORDERS if attempt.operation.endswith("_order") else Lane.OTHER
        turn = await approval.unless_halted(account.kite.rate_limiter.turn(lane))
        await approval.commit_to(self._journal, [attempt], "sending")

        refusal = None
        try:
            reply = await dispatch.send_once(turn)
        except Uncertain as error:
            attempt.state, attempt.problem = "unknown", Problem(reason=error.reason)
        except UserError as error:
            attempt.state, attempt.problem, refusal = "refused", Problem.of(error), error
        else:
            await self._accept(attempt, reply)
        with contextlib.suppress(StorageError):  # "sending", left on disk, reads as unknown
            await self._journal.save(approval.entry)

        if isinstance(refusal, AddressRefused):
            attempt.address_refusal = refusal.reason
        elif isinstance(refusal, NeedsAuthorisation):
            self._handover.offer_authorisation(account)
        await self._chase(approval, attempt)
        return refusal

    async def _accept(self, attempt: Attempt, reply: object) -> None:
        try:
            with reading_rows():
                receipt = receipt_for(attempt, reply)
        except KiteError:
            attempt.state = "unknown"
            attempt.problem = Problem(reason="Kite's reply had no id in it.")
        else:
            await self._follower.accept(attempt, receipt)

    async def _chase(self, approval: Approval, attempt: Attempt) -> None:
        for delay in _CHASE_DELAYS:
            if not attempt.is_unsettled:
                return
            with contextlib.suppress(ApprovalFailed):
                await approval.unless_halted(approval.account.clock.sleep(delay))
            await self._look(approval)

    async def _look(self, approval: Approval) -> None:
        with contextlib.suppress(ApprovalFailed):
            await approval.unless_halted(self._follower.look(approval.account))
