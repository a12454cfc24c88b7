"""Follows what was sent: chases unknown outcomes, and watches our orders until they end."""

import asyncio
import contextlib
from dataclasses import replace
from datetime import timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.slices import in_slices
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.row import Listing
from kite_desktop.trading.approval import daily_cap
from kite_desktop.trading.execution import order_progress
from kite_desktop.trading.execution.announcer import Announcer
from kite_desktop.trading.journal.entry import Attempt, Entry, Receipt
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.action import Finding
from kite_desktop.trading.proposals.kite_lists import KiteLists
from kite_desktop.trading.proposals.registry import ACTIONS

_FIRST_DELAY = 0.5
_LONGEST_DELAY_WITH_LIVE_ORDERS = 10.0
_LONGEST_DELAY = 60.0
_REFRESH_TIMEOUT = 5.0
_WORTH_POLLING = timedelta(days=1)  # Kite's order book holds one day

_RESTARTED = "Kite Desktop stopped before it had finished."


class Follower:
    """Asks nothing of Kite while there is nothing to follow."""

    def __init__(self, journal: Journal, announcer: Announcer) -> None:
        self.ended_with_fills: Signal[[Account]] = Signal()
        self.journal = journal
        self._announcer = announcer
        self._tasks = Tasks()
        self._polls: dict[str, asyncio.Task[None]] = {}
        self._refreshes: dict[str, asyncio.Task[None]] = {}
        self._recovering = asyncio.Lock()
        self._has_recovered = False

    def start(self) -> None:
        self._tasks.start(self._try_to_recover())

    async def recover(self) -> None:
        """Take up what the last run left open. Nothing of it is ever sent. Raises StorageError."""
        async with self._recovering:
            if self._has_recovered:
                return
            for entry in await self.journal.left_open():
                entry.finish(_RESTARTED)
                await self.journal.save(entry)
            self._has_recovered = True

    async def dismiss(self, entry: Entry) -> None:
        for attempt in entry.attempts:
            attempt.dismissed = attempt.dismissed or attempt.is_unsettled
        await self.journal.save(entry)

    async def accept(self, attempt: Attempt, receipt: Receipt) -> None:
        """Settle it as done, and make sure that no other attempt takes its result for its own."""
        attempt.accept(receipt)
        if not (created := ACTIONS[attempt.operation].created_id(receipt)):
            return
        doubtful = self._mistakable_for(attempt)
        for _, other in doubtful:
            other.existing_ids.append(created)
        for entry, other in doubtful:
            if other.state != "unsent":  # so that it still knows after a restart
                await self._save(entry)

    def follow(self, account: Account) -> None:
        """Poll, often at first, for as long as there is something to follow and a login."""
        if poll := self._polls.get(account.name):
            poll.cancel()
        self._polls[account.name] = self._tasks.start(self._poll(account))

    async def refresh(self, account: Account) -> None:
        """Bring its open entries up to date, if Kite answers soon. Callers share a reading."""
        with contextlib.suppress(TimeoutError):
            async with account.clock.timeout(_REFRESH_TIMEOUT):
                if (running := self._refreshes.get(account.name)) and not running.done():
                    await asyncio.wait([running])  # it may have read before what the caller did
                if not (running := self._refreshes.get(account.name)) or running.done():
                    running = self._refreshes[account.name] = self._tasks.start(
                        self._refresh(account)
                    )
                await asyncio.wait([running])

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _try_to_recover(self) -> None:
        with contextlib.suppress(StorageError):  # the next write reports it
            await self.recover()

    async def _poll(self, account: Account) -> None:
        await self._try_to_recover()
        for entry in self._entries_of(account):
            if entry.is_finished and not entry.is_announced:  # the last run could not
                self._announcer.tell_of_ending(account, entry)
                await self._save(entry)
        delay = _FIRST_DELAY
        while self._followed(account):
            await account.clock.sleep(delay)
            await self.refresh(account)
            attempts = [attempt for _, attempt in self._followed(account)]
            recent = account.clock.now() - _WORTH_POLLING
            if any(attempt.has_live_orders for attempt in attempts):
                delay = min(delay * 2, _LONGEST_DELAY_WITH_LIVE_ORDERS)
            elif any(attempt.started_at and attempt.started_at > recent for attempt in attempts):
                delay = min(delay * 2, _LONGEST_DELAY)
            else:
                return

    async def _refresh(self, account: Account) -> None:
        lists = KiteLists(account.parsed)
        # Listed before any read: a list that is older than an attempt says nothing about it.
        changed = {}
        async for entry, attempt in in_slices(self._followed(account)):
            before = attempt.model_copy(deep=True)
            with contextlib.suppress(UserError):  # the next refresh tries again
                if attempt.is_unsettled:
                    await self._settle(entry, attempt, lists)
                if attempt.has_live_orders:
                    self._track(account, entry, attempt, await lists.orders())
            if attempt != before:
                changed[entry.id] = entry
        for entry in changed.values():
            if entry.is_finished and daily_cap.give_back(account, entry):  # a late rejection
                self._tasks.start(daily_cap.store(account))
            self._announcer.tell_of_trouble(account, entry)
            await self._save(entry)

    async def _settle(self, entry: Entry, attempt: Attempt, lists: KiteLists) -> None:
        finding = await _find(attempt, lists)
        receipt = finding.receipts[0] if len(finding.receipts) == 1 else None
        if receipt and not await self._is_contested(entry, attempt, receipt, lists):
            await self.accept(attempt, receipt)
        elif finding.too_late:
            attempt.state, attempt.problem = "refused", Problem(reason=finding.too_late)
        else:
            return
        self._announcer.tell_of_finding(entry, attempt)

    async def _is_contested(
        self, entry: Entry, attempt: Attempt, receipt: Receipt, lists: KiteLists
    ) -> bool:
        """Whether the one thing that it may have created may as well be another attempt's."""
        if attempt.receipt or not ACTIONS[attempt.operation].created_id(receipt):
            return False
        rivals = [
            other
            for each in self.journal.open_entries.values()
            for other in each.attempts
            if other is not attempt
            and (each.user_id, other.operation) == (entry.user_id, attempt.operation)
            and (other.state == "sending" or other.is_unsettled)
        ]
        findings = [await _find(other, lists) for other in rivals]
        return any(receipt in finding.receipts for finding in findings)

    def _track(
        self, account: Account, entry: Entry, attempt: Attempt, orders: Listing[OrderStatus]
    ) -> None:
        order_progress.update(attempt, orders, account.clock.today())
        if ending := order_progress.ending(attempt, orders):
            self._announcer.tell_of_order(account, entry, attempt, ending)
            if attempt.filled_quantity:
                self.ended_with_fills.emit(account)

    async def _save(self, entry: Entry) -> None:
        with contextlib.suppress(StorageError):
            await self.journal.save(entry)

    def _mistakable_for(self, attempt: Attempt) -> list[tuple[Entry, Attempt]]:
        kind = ACTIONS[attempt.operation]
        return [
            (entry, other)
            for entry in self.journal.open_entries.values()
            for other in entry.attempts
            if other.state in ("unsent", "sending") or other.is_unsettled
            if other.operation == attempt.operation and kind.may_mistake(other, attempt)
        ]

    def _entries_of(self, account: Account) -> list[Entry]:
        return [it for it in self.journal.open_entries.values() if it.profile == account.name]

    def _followed(self, account: Account) -> list[tuple[Entry, Attempt]]:
        login = account.session.login
        return [
            (entry, attempt)
            for entry in self._entries_of(account)
            if login and entry.user_id == login.user_id
            for attempt in entry.attempts
            if attempt.is_unsettled or attempt.has_live_orders
        ]


async def _find(attempt: Attempt, lists: KiteLists) -> Finding:
    """Less what was at Kite before, or is known to be another attempt's."""
    kind = ACTIONS[attempt.operation]
    finding = await kind.find(attempt, lists)
    own = kind.created_id(attempt.receipt) if attempt.receipt else None
    taken = set(attempt.existing_ids) - {own}
    return replace(
        finding, receipts=tuple(it for it in finding.receipts if kind.created_id(it) not in taken)
    )
