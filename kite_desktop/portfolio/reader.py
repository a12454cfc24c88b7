"""Reading a snapshot from Kite, part by part, so that one part's failure spoils no other."""

import asyncio
import contextlib
import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from decimal import Decimal
from typing import Any

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import LoginRequired, UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.slices import free_in_slices
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.errors import NotInPlan
from kite_desktop.broker.models.order import CASH_EXCHANGES, Order
from kite_desktop.broker.models.quote import parse_quotes
from kite_desktop.broker.models.row import Listing
from kite_desktop.broker.parsed import unreadable
from kite_desktop.broker.quotes import Detail
from kite_desktop.portfolio.snapshot import Part, Snapshot

_MANY_HOLDINGS = 500


async def read_snapshot(
    account: Account, *parts: Part, quoting: Iterable[str] = (), client: Hashable = None
) -> Snapshot:
    """Those parts, with quotes for the ids in `quoting`. Raises only LoginRequired."""
    reader = SnapshotReader(account, client=client)
    return await reader.read_once(parts, quoting)


async def read_prices(account: Account, ids: Collection[str], client: Hashable = None) -> Snapshot:
    """Enough for `last_price`. The portfolio is read only if some have no quote."""
    snapshot = await read_snapshot(account, quoting=ids, client=client)
    if all(id in snapshot.quotes and snapshot.quotes[id].last_price for id in ids):
        return snapshot
    return await SnapshotReader(account, snapshot).read_once([Part.POSITIONS, Part.HOLDINGS])


class SnapshotReader:
    """Keeps a snapshot up to date. A part that fails keeps its last reading and time."""

    def __init__(
        self, account: Account, start: Snapshot | None = None, client: Hashable = "approvals"
    ) -> None:
        self.snapshot = start or Snapshot(account.catalog.lookup())
        self.instruments: Collection[str] = ()  # the ids that `Part.QUOTES` covers
        self.spots: Collection[str] = ()  # quoted with them, but never priced in another way
        self.answered_at: defaultdict[Part, float] = defaultdict(lambda: -math.inf)
        self.changed: Signal[[]] = Signal()
        self._account = account
        self._client = client
        self._tasks = Tasks()
        self._attempts: dict[Part, tuple[float, asyncio.Task[None]]] = {}

    async def read_once(self, parts: Collection[Part], quoting: Iterable[str] = ()) -> Snapshot:
        """Add to the snapshot, and close the reader. Raises only LoginRequired."""
        self.instruments = list(quoting)
        try:
            await self.refresh([*parts, Part.QUOTES] if self.instruments else parts)
        finally:
            await self.close()
        for failure in self.snapshot.failures.values():
            if isinstance(failure, LoginRequired):
                raise failure
        return self.snapshot

    async def refresh(self, parts: Collection[Part], since: float | None = None) -> None:
        """Return once each part has been tried at or after `since`, by default now.

        Callers share a request, and one that is cancelled leaves it running.
        """
        since = self._account.clock.monotonic() if since is None else since
        stale = [part for part in parts if not self.is_fresh(part, since)]
        if requests := [self._request(part, since) for part in stale]:
            await asyncio.wait(requests)
        if {Part.ORDERS, Part.POSITIONS} <= {*parts} and self.snapshot.lagging:
            await self.refresh([Part.POSITIONS], self.answered_at[Part.ORDERS])

    def is_fresh(self, part: Part, since: float) -> bool:
        return self.snapshot.read_at.get(part, -math.inf) >= since

    async def close(self) -> None:
        await self._tasks.cancel()

    def _request(self, part: Part, since: float) -> asyncio.Task[None]:
        if part not in self._attempts or self._attempts[part][0] < since:
            now = self._account.clock.monotonic()
            self._attempts[part] = now, self._tasks.start(self._read(part, now))
        return self._attempts[part][1]

    async def _read(self, part: Part, asked_at: float) -> None:
        try:
            news, failure = await self._fetch(part), None
        except UserError as error:
            news, failure = {}, error
        if self.is_fresh(part, asked_at):
            return  # a later request was answered first
        failures = {it: why for it, why in self.snapshot.failures.items() if it is not part}
        if failure:
            failures[part] = failure
        else:
            news["read_at"] = {**self.snapshot.read_at, part: asked_at}
        self.answered_at[part] = self._account.clock.monotonic()
        self.snapshot = self.snapshot.updated(failures=failures, **news)
        is_large = self.snapshot.holdings and len(self.snapshot.holdings.rows) > _MANY_HOLDINGS
        if is_large and not failures:  # a failure's traceback would keep the snapshot for ever
            free_in_slices(self.snapshot, vars(self.snapshot).values(), at_once=1)
        self.changed.emit()

    async def _fetch(self, part: Part) -> dict[str, Any]:
        if part is not Part.QUOTES:
            data = await getattr(self._account.parsed, part)()
            if isinstance(data, Listing) and data.is_null and self.snapshot.has(part):
                raise unreadable()  # a null proves nothing, so it doesn't replace a real list
            return {part: data}
        try:
            ids = list(dict.fromkeys([*self.instruments, *self.spots]))
            rows = await self._account.quotes.get(ids, Detail.FULL, self._client)
        except NotInPlan:
            return {"is_free_plan": True, "share_costs": await self._share_costs()}
        return {"quotes": await parse_quotes(rows)}

    async def _share_costs(self) -> dict[str, Decimal]:
        """A share bought for delivery is paid for in full, so that margin is its price."""
        purchases = [
            Order(exchange, tradingsymbol, "BUY", 1, "CNC", "MARKET")
            for exchange, _, tradingsymbol in (id.partition(":") for id in self.instruments)
            if exchange in CASH_EXCHANGES
        ]
        margins = []
        with contextlib.suppress(UserError):
            margins = await self._account.parsed.order_margins(purchases) if purchases else []
        costs = zip(purchases, margins, strict=False)
        return {order.instrument_id: margin.total for order, margin in costs if margin.total}
