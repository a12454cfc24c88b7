"""One proposal on its way through the gate, and the interface of whoever is asked about it."""

import asyncio
import itertools
from collections.abc import Coroutine, Hashable
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal, Protocol, TypeVar

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import Login
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.base.signals import Signal
from kite_desktop.trading.approval import cautions
from kite_desktop.trading.approval.confirmation import what_to_type
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import DECISION_BY_CODE, Attempt, Entry
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.presenting.review import Presenter
from kite_desktop.trading.review.review import Review
from kite_desktop.trading.risk import daily_loss, limits
from kite_desktop.trading.risk.assessment import Assessment

T = TypeVar("T")

DEADLINE = 120
_LONGEST_HEARTBEAT = timedelta(seconds=15)
_MAY_BECOME = {"sending": ("unsent",), "handed_over": ("unsent", "refused")}

_numbers = itertools.count(1)


@dataclass(frozen=True)
class Caller:
    name: str
    connection: Hashable
    is_self_reported: bool = True  # False only for the app's own menus and buttons


@dataclass(frozen=True)
class Consent:
    typed: str | None = None


class Approver(Protocol):
    @property
    def channel(self) -> Literal["dialog", "client"]: ...

    async def ask(self, approval: "Approval") -> Consent:
        """Raise ApprovalFailed for anything but a yes. Being cancelled withdraws the question."""


class Approval:
    def __init__(
        self, id: str, account: Account, login: Login, assessment: Assessment, caller: Caller
    ) -> None:
        self.id = id
        self.account = account
        self.login = login
        self.assessment = assessment
        self.proposal = proposal = assessment.proposal
        self.caller = caller
        self.by_browser = not account.route.static_ip and any(
            action.kite_page for action in proposal.actions
        )
        # What the review can't work out from the effects: warnings, and calmer things to know.
        self.notes: list[str] = []
        self.cautions = cautions.before_reading(account, proposal, by_browser=self.by_browser)
        self.is_repeat = False
        self.approver: Approver | None = None
        self.arrival = next(_numbers)
        self.approved_sequence = 0  # its place among all that were let through; 0 until it is
        self.was_typed = False
        self.refusal_with_offer: str | None = None  # Kite's, while its own page is on offer
        self.changed: Signal[[]] = assessment.changed
        self.reported = asyncio.Event()  # it has finished, or is standing by
        self.finished = asyncio.Event()

        self._to_type: tuple[str, int] | None = None
        self._presenter = Presenter(assessment)
        self._clock = account.clock
        now = self._heartbeat = self._clock.now()
        self.expires_at = now + timedelta(seconds=DEADLINE)
        self._expires_at_monotonic = self._clock.monotonic() + DEADLINE
        self._halt: ApprovalFailed | None = None
        self._waits: set[asyncio.Task[Any]] = set()
        self.entry = Entry(
            id=id,
            profile=account.name,
            user_id=login.user_id,
            client=caller.name,
            is_client_self_reported=caller.is_self_reported,
            created_at=now,
            shown=self.review(),
            attempts=[
                Attempt(
                    operation=step.action.operation,
                    headline=self._presenter.terms_of(step.action).headline,
                    write=step.action.write,
                    leg=step.leg,
                    slots=step.action.slots,
                )
                for step in proposal.steps
            ],
            shape=proposal.shape,
            left_out=proposal.left_out,
        )

    def review(self) -> Review:
        """What to show now. `changed` says when to ask again."""
        review, exposure = self._presenter.review(), self.assessment.exposure
        # One that is past a cap from the start is refused, and never shown.
        has_moved = self.assessment.revision and not self.approved_sequence
        return replace(
            review,
            context=(*review.context, *daily_loss.review_lines(self.account, exposure)),
            warnings=(*self.cautions, *review.warnings),
            notes=(*review.notes, *self.notes),
            news=self._presenter.in_words(self.assessment.news or ""),
            refusal=cautions.about_caps(self.account, exposure) if has_moved else "",
        )

    @property
    def must_type(self) -> tuple[str, int] | None:
        """What the person has to type, by name and value. Once shown, it stays."""
        policy, shown = self.account.policy_store.policy, self.assessment.shown
        is_large = limits.needs_typing(policy, limits.value_to_confirm(shown))
        if self._to_type or not (shown.orders and (self.is_repeat or is_large)):
            return self._to_type
        wanted = what_to_type(self.proposal, shown)
        if self.assessment.is_settled:
            self._to_type = wanted
        return wanted

    def is_confirmed_by(self, typed: str | None) -> bool:
        wanted = self.must_type
        return not wanted or (typed or "").replace(",", "").strip(" ₹") == str(wanted[1])

    @property
    def is_counted(self) -> bool:
        """Against the daily cap."""
        return any(attempt.counted for attempt in self.entry.attempts)

    @property
    def is_pending(self) -> bool:
        return self.entry.decision == "pending" and not self._halt

    @property
    def seconds_left(self) -> float:
        # The wall clock counts a sleep, and the monotonic one can't be set back.
        by_wall = (self.expires_at - self._clock.now()).total_seconds()
        return min(by_wall, self._expires_at_monotonic - self._clock.monotonic())

    def decide(self, decision: Literal["approved", "not_needed"]) -> None:
        self.check()
        self.assessment.freeze()
        self.entry.shown, self.was_typed = self.review(), self.must_type is not None
        self.entry.decision, self.entry.decided_at = decision, self._clock.now()
        self.approved_sequence, self._heartbeat = next(_numbers), self._clock.now()
        for attempt, step in zip(self.entry.attempts, self.assessment.shown.steps, strict=True):
            attempt.write = step.action.write
            attempt.headline = self._presenter.terms_of(step.action).headline

    def fail(self, error: UserError) -> None:
        """Record why nothing was sent."""
        entry = self.entry
        if entry.was_sent:
            return  # the attempts say what happened, and "nothing was sent" would be a lie
        is_ours = isinstance(error, ApprovalFailed | InvalidInput)
        entry.failure = Problem.of(error, "" if is_ours else "Nothing was sent.")
        if entry.decision == "pending":
            ending = DECISION_BY_CODE.get(error.code) if isinstance(error, ApprovalFailed) else None
            entry.decision, entry.decided_at = ending or "blocked", self._clock.now()
            entry.shown = self.review()

    def withdraw(self, reason: str) -> None:
        """Take it back if nobody has decided yet. After that, it no longer needs its caller."""
        if self.is_pending:
            self.halt(ApprovalFailed("cancelled", reason))

    def halt(self, error: ApprovalFailed) -> None:
        """Whatever has not been sent never will be. A request in flight finishes."""
        self._halt = self._halt or error
        for wait in self._waits:
            wait.cancel()

    def check(self) -> None:
        """Raise ApprovalFailed unless it may go on at this instant."""
        self.halt_if_invalid()
        if self._halt:
            raise self._halt

    async def keep_watch(self) -> None:
        """Run this throughout: a long gap between two looks is taken for a sleep."""
        while True:
            await self._clock.sleep(1)
            self.halt_if_invalid()

    def halt_if_invalid(self) -> None:
        """Halt it if it may not go on."""
        now = self._clock.now()
        silence, self._heartbeat = abs(now - self._heartbeat), now
        try:
            if self.account.session.login is not self.login:
                raise ApprovalFailed("cancelled", "The Kite login ended.")
            policy, shown = self.account.policy_store.policy, self.assessment.shown
            limits.check_open_for_trading(policy, shown, is_exempt=self._outlasts_a_pause)
            if self.entry.decision == "pending":
                if self.seconds_left <= 0:
                    raise ApprovalFailed("timeout", "Nobody approved it within two minutes.")
                if self.assessment.is_settled:
                    daily_loss.check_exits_only(self.account, self.assessment.shown)
                    limits.check_budget(self.proposal.budget, self.assessment.exposure.cost)
            elif silence > _LONGEST_HEARTBEAT and not self.entry.is_standing_by:
                raise ApprovalFailed("timeout", "The computer slept, or its clock was changed.")
        except ApprovalFailed as error:
            self.halt(error)

    async def commit_to(
        self, journal: Journal, attempts: list[Attempt], state: Literal["sending", "handed_over"]
    ) -> None:
        """Record durably that the attempts are about to leave. If this raises, they must not."""
        self.check()
        before = [(attempt.state, attempt.started_at) for attempt in attempts]
        if any(was not in _MAY_BECOME[state] for was, _ in before):
            raise RuntimeError("An approval allows one attempt")
        for attempt in attempts:
            attempt.state, attempt.started_at = state, self._clock.now()
        try:
            await journal.save(self.entry, durable=True)
            self.check()
            effects = zip(self.entry.attempts, self.assessment.shown.effects, strict=True)
            for attempt, effect in effects:
                if any(attempt is leaving for leaving in attempts):
                    daily_loss.check_exits_only(self.account, effect)
        except UserError:
            for attempt, was in zip(attempts, before, strict=True):
                attempt.state, attempt.started_at = was
            raise

    async def unless_halted(self, work: Coroutine[Any, Any, T]) -> T:
        """Await `work`, which is cancelled, raising ApprovalFailed, if this is halted."""
        wait = asyncio.ensure_future(work)
        self._waits.add(wait)
        if self._halt:
            wait.cancel()
        try:
            return await wait
        except asyncio.CancelledError:
            if self._halt:
                raise self._halt from None
            raise
        finally:
            self._waits.discard(wait)

    @property
    def _outlasts_a_pause(self) -> bool:
        """A pause stops assistants: not the person's own exits, nor the stops of what has gone."""
        shown = self.assessment.shown
        if not self.caller.is_self_reported and shown.gets_out:
            return True
        steps = zip(shown.steps, shown.effects, self.entry.attempts, strict=True)
        left = [step.follows and effect.gets_out for step, effect, it in steps if it.is_waiting]
        return bool(left) and all(left)
