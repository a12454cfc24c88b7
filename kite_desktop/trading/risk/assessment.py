"""A proposal's review, filled in with context as it arrives, until its value is settled."""

import asyncio
from dataclasses import replace
from typing import Any

from kite_desktop.accounts.account import Account
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.models.order import Order
from kite_desktop.trading.proposals.base import Proposal
from kite_desktop.trading.review.review import Review
from kite_desktop.trading.risk.exposure import measure_exposure
from kite_desktop.trading.risk.inputs import RiskInputs, gather_facts
from kite_desktop.trading.risk.review_lines import Context

_TIMEOUT = 8.0
_EXTRA_WAIT_UNDER_A_CAP = 22.0
_TIMEOUT_ON_SCREEN = 2.0


class Assessment:
    """Once settled it never changes, so what was approved is what gets checked and counted."""

    def __init__(self, account: Account, proposal: Proposal) -> None:
        self.facts = RiskInputs(account.catalog.lookup())
        self.exposure = measure_exposure(proposal, self.facts)
        self.changed: Signal[[]] = Signal()
        self.settled = asyncio.Event()
        self._account = account
        self._proposal = proposal
        self._terms = proposal.review()
        self._review: Review | None = None  # kept until the next change
        self._tasks = Tasks()
        if not proposal.orders:
            self.settled.set()

    @property
    def is_settled(self) -> bool:
        return self.settled.is_set()

    @property
    def context(self) -> Context:
        return Context(self._proposal, self.facts, self.exposure, self.is_settled)

    def review(self) -> Review:
        if not self._review:
            context = self.context
            warnings = self._terms.warnings + context.warnings()
            self._review = replace(self._terms, context=context.lines(), warnings=warnings)
        return self._review

    def start(self, rivals: list[Order]) -> None:
        if not self.is_settled:
            self._tasks.start(self._gather(rivals))

    def hurry(self) -> None:
        """A person is looking at it: whatever hasn't arrived in two seconds is unknown."""
        if not self.is_settled:
            self._tasks.start(self._settle_after(_TIMEOUT_ON_SCREEN))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _gather(self, rivals: list[Order]) -> None:
        self._tasks.start(self._settle_when_overdue())
        try:
            await gather_facts(
                self._account, self._proposal, rivals, self.facts.listings, self._learn
            )
        finally:
            self._settle()

    async def _settle_when_overdue(self) -> None:
        await self._account.clock.sleep(_TIMEOUT)
        # Without the portfolio, a cap would refuse an exit just when Kite is at its busiest.
        if self._account.policy_store.policy.has_cap and not self.facts.portfolio:
            await self._account.clock.sleep(_EXTRA_WAIT_UNDER_A_CAP)
        self._settle()

    def _learn(self, **news: Any) -> None:
        if self.is_settled:
            return
        facts = replace(self.facts, **news)
        context = Context(
            self._proposal, facts, measure_exposure(self._proposal, facts), is_settled=True
        )
        # What can't be shown raises here, and so is never kept.
        context.lines()
        context.warnings()
        self.facts, self.exposure = facts, context.exposure
        self._announce()

    async def _settle_after(self, seconds: float) -> None:
        await self._account.clock.sleep(seconds)
        self._settle()

    def _settle(self) -> None:
        if not self.is_settled:
            self.settled.set()
            self._announce()

    def _announce(self) -> None:
        self._review = None
        self.changed.emit()
