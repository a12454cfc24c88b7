"""Keeps the record of fills: from every reading of the trade book, and after each close."""

import asyncio
import contextlib
import logging
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Literal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import SESSIONS_END_AT
from kite_desktop.base.clock import IST, next_occurrence
from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import UserError
from kite_desktop.base.slices import in_slices
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.market_hours import EQUITY_CLOSE, LAST_CLOSE
from kite_desktop.broker.models.row import Listing, Row
from kite_desktop.broker.models.trade import Trade
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.history.fills import Extent, Extract, FillRecord, Owner, RecordedFill

Completeness = Literal["full", "full_for_nse_and_bse", "partial", "none"]

# A reply that arrives this long after a close was asked for after it.
_MARGIN = timedelta(minutes=1)

_FILLS_GATHER_FOR = 5.0  # seconds, so that one reading serves a whole basket
_FIRST_RETRY = timedelta(seconds=30)
_SLOWEST_RETRY = timedelta(minutes=30)

log = logging.getLogger(__name__)


class Recorder:
    """Asks Kite for a reading after each close and after our own fills, while there is a login."""

    def __init__(self, folder: Path) -> None:
        self._record = FillRecord(folder)
        self.file = self._record.file
        self._saves, self._timers = Tasks(), Tasks()
        self._close_timers: dict[str, asyncio.Task[None]] = {}
        self._saved_at: dict[Owner, datetime] = {}
        self._due_after_fills: set[Account] = set()

    def watch(self, account: Account) -> None:
        account.kite.trades_read.connect(lambda rows: self._keep(account, rows))
        account.session.changed.connect(lambda: self._watch(account))

    def note_fills(self, account: Account) -> None:
        """The computer may be off from before the close until Kite has forgotten them."""
        if account not in self._due_after_fills:
            self._due_after_fills.add(account)
            self._timers.start(self._read_after_fills(account))

    async def extract(self, owner: Owner, first: date, last: date, most_fills: int) -> Extract:
        """With every reading made so far. Raises StorageError."""
        await self._saves.finish()
        return await self._record.extract(owner, first, last, most_fills)

    async def extent(self, owner: Owner) -> Extent:
        """With every reading made so far. Raises StorageError."""
        await self._saves.finish()
        return await self._record.extent(owner)

    async def close(self) -> None:
        await self._timers.cancel()
        await self._saves.finish()
        await self._record.close()

    def _keep(self, account: Account, rows: list[Row]) -> None:
        if login := account.session.latest:
            owner = Owner(account.name, login.user_id)
            self._saves.start(self._save(account, owner, rows, account.clock.now()))

    async def _save(
        self, account: Account, owner: Owner, rows: list[Row], read_at: datetime
    ) -> None:
        trades = await asyncio.to_thread(Listing.of, Trade, rows)
        lookup = account.catalog.lookup()
        fills = [_fill(it, lookup) async for it in in_slices(trades)]
        # With a fill that can't be read, the reading must not vouch for the day.
        vouches_until = read_at if trades.is_complete else read_at.replace(hour=0, minute=0)
        try:
            await self._record.add(owner, fills, vouches_until)
            self._saved_at[owner] = read_at
        except StorageError as error:
            log.warning("Today's fills were not recorded: %s", error)

    def _watch(self, account: Account) -> None:
        if timer := self._close_timers.pop(account.name, None):
            timer.cancel()
        if login := account.session.login:
            owner = Owner(account.name, login.user_id)
            self._close_timers[account.name] = self._timers.start(
                self._read_after_closes(account, owner)
            )

    async def _read_after_fills(self, account: Account) -> None:
        await account.clock.sleep(_FILLS_GATHER_FOR)
        self._due_after_fills.discard(account)
        with contextlib.suppress(UserError):  # the reading after the close is still to come
            await account.kite.trades()

    async def _read_after_closes(self, account: Account, owner: Owner) -> None:
        clock, delay = account.clock, _FIRST_RETRY
        while account.session.login:
            now = clock.now()
            # A close that passed while the app was off or asleep is still due, until the morning.
            day_began = next_occurrence(SESSIONS_END_AT, now) - timedelta(days=1)
            due = _next_close(max(self._saved_at.get(owner, day_began), day_began))
            if due > now:
                delay = _FIRST_RETRY
                await clock.sleep_until(due)
            elif not await self._read(account, owner, due):
                await clock.sleep_until(now + delay)
                delay = min(delay * 2, _SLOWEST_RETRY)

    async def _read(self, account: Account, owner: Owner, due: datetime) -> bool:
        try:
            await account.kite.trades()
        except UserError:  # as just after waking, before the network is back
            return False
        await self._saves.finish()
        return owner in self._saved_at and self._saved_at[owner] >= due


def _next_close(after: datetime) -> datetime:
    closes = (EQUITY_CLOSE, LAST_CLOSE)
    return min(next_occurrence(close, after - _MARGIN) for close in closes) + _MARGIN


def _fill(trade: Trade, lookup: InstrumentLookup) -> RecordedFill:
    filled_at = trade.fill_timestamp or trade.exchange_timestamp
    return RecordedFill(
        day=(filled_at.date() if filled_at else lookup.today).isoformat(),
        time=f"{filled_at:%H:%M:%S}" if filled_at else None,
        id=trade.instrument_id,
        order_id=trade.order_id,
        trade_id=trade.trade_id,
        side=trade.transaction_type,
        product=trade.product,
        quantity=trade.quantity,
        price=trade.average_price,
        multiplier=lookup.multiplier(trade.exchange, trade.tradingsymbol),
        isin=lookup.isin(trade.exchange, trade.tradingsymbol),
    )


def completeness(day: date, read_at: datetime | None) -> Completeness:
    """How much of a day's trading the reading made at that time can have seen."""
    if not read_at:
        return "none"
    if read_at >= datetime.combine(day, LAST_CLOSE, IST) + _MARGIN:
        return "full"
    if read_at >= datetime.combine(day, EQUITY_CLOSE, IST) + _MARGIN:
        return "full_for_nse_and_bse"
    return "partial"
