"""Watching the day's loss, and telling the person when it reaches their limit.

Every reading of the positions counts, whoever asked for it. It makes one of its own each half
minute, but only while a limit is set and a position is open.
"""

import asyncio
import contextlib
from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import Login
from kite_desktop.accounts.policy import ExitsOnly
from kite_desktop.accounts.vault import KeyringUnavailable
from kite_desktop.base.errors import UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.risk import daily_loss

POLL_INTERVAL = 30.0


class LossWatch:
    """One profile's watch."""

    def __init__(self, account: Account, tasks: Tasks) -> None:
        self.reached: Signal[[Account, ExitsOnly]] = Signal()
        self._account = account
        self._tasks = tasks
        self._due = 0.0  # on the monotonic clock
        self._fills: dict[str, int] = {}  # by entry, as last heard
        self._watched: tuple[Login | None, Decimal | None] = None, None
        self._poll: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None
        account.changed.connect(self._on_account_changed)
        account.parsed.positions_read.connect(self._on_reading)
        account.policy_store.loss_reached.connect(self._on_reached)

    def note_entry(self, entry: Entry) -> None:
        """A fill may have opened a position, or closed one at a loss."""
        filled = sum(attempt.filled_quantity for attempt in entry.attempts)
        if entry.profile == self._account.name and filled > self._fills.get(entry.id, 0):
            self._fills[entry.id] = filled
            self._look_by(self._account.clock.monotonic())

    @property
    def _is_needed(self) -> bool:
        store = self._account.policy_store
        is_reached = store.exits_only and store.exits_only.loss
        return bool(self._account.session.login and store.policy.max_daily_loss and not is_reached)

    def _on_account_changed(self) -> None:
        if self._account.policy_store.exits_only and not self._ending:
            self._ending = self._tasks.start(self._tell_when_it_ends())
        watched = self._account.session.login, self._account.policy_store.policy.max_daily_loss
        if watched != self._watched:
            self._watched = watched
            self._fills.clear()
            self._look_by(self._account.clock.monotonic())

    async def _tell_when_it_ends(self) -> None:
        """So that the icon and the windows stop showing it."""
        store = self._account.policy_store
        while store.exits_only:
            await self._account.clock.sleep_until(store.exits_only.until)
        self._ending = None
        store.changed.emit()

    def _on_reading(self, positions: Listing[Position]) -> None:
        if not self._is_needed:
            return
        snapshot = Snapshot(self._account.catalog.lookup(), positions=positions)
        is_known = daily_loss.observe(self._account, snapshot) is not None
        if not is_known or any(row.quantity and not row.is_delivery for row in positions):
            self._look_by(self._account.clock.monotonic() + POLL_INTERVAL)

    def _look_by(self, moment: float) -> None:
        """Have the positions read at that moment, unless a reading is due sooner."""
        if self._poll and not self._poll.done() and self._due <= moment:
            return
        if self._poll:
            self._poll.cancel()
        if self._is_needed:
            self._due, self._poll = moment, self._tasks.start(self._look_at(moment))

    async def _look_at(self, moment: float) -> None:
        clock = self._account.clock
        await clock.sleep(moment - clock.monotonic())
        self._poll = None
        try:
            if self._is_needed:
                await self._account.parsed.positions()
        except UserError:
            self._look_by(clock.monotonic() + POLL_INTERVAL)

    def _on_reached(self, state: ExitsOnly) -> None:
        self._tasks.start(self._store())
        self.reached.emit(self._account, state)

    async def _store(self) -> None:
        """It is in force meanwhile, but only the keyring carries it over a restart."""
        while True:
            with contextlib.suppress(KeyringUnavailable):
                return await self._account.policy_store.store_loss_lock()
            await self._account.clock.sleep(POLL_INTERVAL)
