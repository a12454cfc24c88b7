"""Follows what was sent: chases unknown outcomes, and watches our orders until they end."""

import asyncio
import contextlib
from collections import deque
from datetime import timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.models.row import Row
from kite_desktop.trading.errors import reading_rows
from kite_desktop.trading.execution import order_progress, reconcile
from kite_desktop.trading.journal.entry import Attempt, Entry
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.journal.store import Journal

_FIRST_DELAY = 0.5
_LONGEST_DELAY_WITH_LIVE_ORDERS = 10.0
_LONGEST_DELAY = 60.0
_LOOK_TIMEOUT = 5.0
_WORTH_POLLING = timedelta(days=1)  # Kite's order book holds one day

_RESTARTED = "Kite Desktop stopped before it had finished."


class Follower:
    """Asks nothing of Kite while there is nothing to follow."""

    def __init__(self, journal: Journal, frontend: Frontend) -> None:
        self.ended_with_fills: Signal[[Account]] = Signal()
        self.journal = journal
        self._frontend = frontend
        self._tasks = Tasks()
        self._polls: dict[str, asyncio.Task[None]] = {}
        self._looks: dict[str, asyncio.Task[None]] = {}
        # An order's placing, modifying and cancelling all follow it, and it ends only once.
        self._announced: deque[frozenset[str]] = deque(maxlen=1000)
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

    async def accept(self, attempt: Attempt, receipt: reconcile.Receipt) -> None:
        """Settle it as done, and make sure that no other attempt takes its result for its own."""
        attempt.accept(receipt)
        doubtful = self._mistakable_for(attempt)
        for _, other in doubtful:
            other.existing_ids.append(reconcile.created_id(receipt))
        for entry, other in doubtful:
            if other.state != "unsent":  # so that it still knows after a restart
                with contextlib.suppress(StorageError):
                    await self.journal.save(entry)

    def follow(self, account: Account) -> None:
        """Poll, often at first, for as long as there is something to follow and a login."""
        if poll := self._polls.get(account.name):
            poll.cancel()
        self._polls[account.name] = self._tasks.start(self._poll(account))

    async def look(self, account: Account) -> None:
        """Bring its open entries up to date, if Kite answers soon. Callers share a look."""
        with contextlib.suppress(TimeoutError):
            async with account.clock.timeout(_LOOK_TIMEOUT):
                if (look := self._looks.get(account.name)) and not look.done():
                    await asyncio.wait([look])  # it may have read before what the caller did
                if not (look := self._looks.get(account.name)) or look.done():
                    look = self._looks[account.name] = self._tasks.start(self._look(account))
                await asyncio.wait([look])

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _try_to_recover(self) -> None:
        with contextlib.suppress(StorageError):  # the next write reports it
            await self.recover()

    async def _poll(self, account: Account) -> None:
        await self._try_to_recover()
        delay = _FIRST_DELAY
        while self._followed(account):
            await account.clock.sleep(delay)
            await self.look(account)
            attempts = [attempt for _, attempt in self._followed(account)]
            recent = account.clock.now() - _WORTH_POLLING
            if any(attempt.has_live_orders for attempt in attempts):
                delay = min(delay * 2, _LONGEST_DELAY_WITH_LIVE_ORDERS)
            elif any(attempt.started_at and attempt.started_at > recent for attempt in attempts):
                delay = min(delay * 2, _LONGEST_DELAY)
            else:
                return

    async def _look(self, account: Account) -> None:
        books = reconcile.Books(account.kite)
        # Listed before any read: a list that is older than an attempt says nothing about it.
        for entry, attempt in self._followed(account):
            before = attempt.model_copy(deep=True)
            with contextlib.suppress(UserError), reading_rows():  # the next look tries again
                rows = await books.rows_for(attempt)
                if attempt.is_unsettled:
                    await self._settle(entry, attempt, rows, books)
                if attempt.has_live_orders:
                    self._track(account, attempt, rows)
            if attempt != before:
                with contextlib.suppress(StorageError):
                    await self.journal.save(entry)

    async def _settle(
        self, entry: Entry, attempt: Attempt, rows: list[Row], books: reconcile.Books
    ) -> None:
        if attempt.has_doubtful_slices:
            receipt = reconcile.every_slice(attempt, rows)
        elif attempt.write.method == "POST":
            receipt = self._sole_candidate(entry, attempt, rows)
        else:
            receipt = await reconcile.confirmation(attempt, books)
        if receipt:
            await self.accept(attempt, receipt)
        elif reason := reconcile.too_late(attempt, rows):
            attempt.state, attempt.problem = "refused", Problem(reason=reason)
        else:
            return
        if entry.is_finished:  # so its caller was told that it was unknown
            title = "Found at Kite" if receipt else "Too late to cancel"
            self._frontend.notify(Notice(title, f"{attempt.headline}: {attempt.summary}"))

    def _sole_candidate(
        self, entry: Entry, attempt: Attempt, rows: list[Row]
    ) -> reconcile.Receipt | None:
        found = reconcile.candidates(attempt, rows)
        if len(found) != 1:
            return None
        is_contested = any(
            found[0] in reconcile.candidates(other, rows)
            for each in self.journal.open_entries.values()
            for other in each.attempts
            if other is not attempt
            and (each.user_id, other.operation) == (entry.user_id, attempt.operation)
            and (other.state == "sending" or other.is_unsettled)
        )
        return None if is_contested else found[0]

    def _track(self, account: Account, attempt: Attempt, rows: list[Row]) -> None:
        order_progress.update(attempt, rows, account.clock.today())
        followed = frozenset(attempt.orders)
        if followed not in self._announced and (notice := order_progress.ending(attempt, rows)):
            self._announced.append(followed)
            self._frontend.notify(notice)
            if any(progress.filled_quantity for progress in attempt.orders.values()):
                self.ended_with_fills.emit(account)

    def _mistakable_for(self, attempt: Attempt) -> list[tuple[Entry, Attempt]]:
        return [
            (entry, other)
            for entry in self.journal.open_entries.values()
            for other in entry.attempts
            if other.state in ("unsent", "sending") or other.is_unsettled
            if reconcile.may_mistake(other, attempt)
        ]

    def _followed(self, account: Account) -> list[tuple[Entry, Attempt]]:
        login = account.session.login
        return [
            (entry, attempt)
            for entry in self.journal.open_entries.values()
            if login and (entry.profile, entry.user_id) == (account.name, login.user_id)
            for attempt in entry.attempts
            if attempt.is_unsettled or attempt.has_live_orders
        ]
