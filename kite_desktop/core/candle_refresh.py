"""Bringing the holdings' daily candles up to date after a login, for those who screen them."""

import asyncio
import contextlib
from dataclasses import replace
from datetime import timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.tasks import Tasks
from kite_desktop.insights.holdings_indicators import held_instruments
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part

KEPT_UP_FOR = timedelta(days=30)  # after a profile last asked for indicators on every holding


class CandleRefresh:
    """Once a day for each profile. One that never asked costs Kite no request."""

    def __init__(self) -> None:
        self._refreshes: dict[Account, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    def watch(self, account: Account) -> None:
        account.session.changed.connect(lambda: self._on_session_changed(account))

    async def close(self) -> None:
        await self._tasks.cancel()

    def _on_session_changed(self, account: Account) -> None:
        if earlier := self._refreshes.pop(account, None):
            earlier.cancel()
        if account.session.login:
            self._refreshes[account] = self._tasks.start(_refresh(account))


async def _refresh(account: Account) -> None:
    store, today = account.candles.store, account.clock.today()
    last = await store.screening(account.name)
    if not last or last.filled_on == today or today - last.asked_on > KEPT_UP_FOR:
        return
    with contextlib.suppress(UserError):  # the next call fetches whatever this did not
        lookup = await account.catalog.lookup_when_ready()
        snapshot = await read_snapshot(account, Part.HOLDINGS, Part.POSITIONS)
        for instrument in filter(None, held_instruments(replace(snapshot, lookup=lookup)).values()):
            await account.backfill.add(instrument, last.days)
        if latest := await store.screening(account.name):
            await store.note_screening(account.name, latest._replace(filled_on=today))
