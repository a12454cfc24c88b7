"""Reading what a plan is worked out from."""

import asyncio
from collections.abc import Callable, Collection, Iterable

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import LoginRequired
from kite_desktop.broker.parsed import unreadable
from kite_desktop.portfolio.reader import SnapshotReader
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.risk.readings import refresh_briefly

LISTS = (Part.ORDERS, Part.POSITIONS, Part.HOLDINGS, Part.GTTS, Part.ALERTS)


async def read_for_plan(
    account: Account,
    needed: Collection[Part],
    quoting: Callable[[Snapshot], Iterable[str]] = lambda _: (),
    needs_quotes: Callable[[Snapshot], bool] = lambda _: False,
) -> Snapshot:
    """Wait for the `needed` parts, and only briefly for the rest, so that they can't hold it up.

    `quoting` picks the instruments to price, once the lists are in, and `needs_quotes` says
    whether to wait for those prices after all. Raises only LoginRequired.
    """
    reader = SnapshotReader(account, Snapshot(await account.catalog.lookup_when_ready()))
    since = account.clock.monotonic()

    async def read(parts: Collection[Part]) -> None:
        await asyncio.gather(
            reader.refresh([part for part in parts if part in needed], since),
            refresh_briefly(reader, account.clock, parts, since),
        )

    def to_quote(snapshot: Snapshot) -> tuple[list[str], bool]:
        return list(dict.fromkeys(quoting(snapshot))), needs_quotes(snapshot)

    try:
        await read({*LISTS, *needed} - {Part.QUOTES})
        reader.instruments, are_needed = await asyncio.to_thread(to_quote, reader.snapshot)
        if reader.instruments:
            needed = [*needed, *[Part.QUOTES] * are_needed]
            await read([Part.QUOTES, Part.FUNDS])  # the dialog will want the funds
    finally:
        await reader.close()
    for failure in reader.snapshot.failures.values():
        if isinstance(failure, LoginRequired):
            raise failure
    return reader.snapshot


def require(snapshot: Snapshot, *parts: Part) -> None:
    """Raises Kite's error for a list without which the plan would be a guess."""
    for part in parts:
        if not snapshot.has(part):
            raise snapshot.failures.get(part) or unreadable()
