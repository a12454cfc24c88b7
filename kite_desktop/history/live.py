"""What Kite says is held now, to check history against."""

import asyncio

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import LoginRequired
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.parsed import unreadable
from kite_desktop.history.holdings_check import Held, Holdings
from kite_desktop.history.service import History
from kite_desktop.history.statement import Segment
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part


async def live_holdings(history: History, account: Account) -> Holdings | None:
    """None with no login. Today's fills are recorded on the way. Raises KiteError."""
    if not await account.current_login():
        return None
    try:
        snapshot, _ = await asyncio.gather(
            read_snapshot(account, Part.HOLDINGS, Part.POSITIONS), account.kite.trades()
        )
        has_funds = await history.has_tradebook(account, "funds")
        funds = await account.parsed.fund_holdings() if has_funds else None
    except LoginRequired:
        return None
    if not all(it and it.is_complete for it in (snapshot.holdings, snapshot.positions)):
        raise next(iter(snapshot.failures.values()), unreadable())
    # The practice account's average price is a running one, which no lots add up to after a sale.
    is_fifo = not account.is_practice
    rows = [Held.of_share(it, has_fifo_average=is_fifo) async for it in in_slices(snapshot.shares)]
    segments: tuple[Segment, ...] = ("shares",)
    if funds and funds.is_complete:
        rows += map(Held.of_fund, funds)
        segments += ("funds",)
    return Holdings(account.clock.today(), True, segments, rows)
