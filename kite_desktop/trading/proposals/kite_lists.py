"""Kite's lists, as evidence of what became of a write."""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any

from kite_desktop.base.errors import UserError
from kite_desktop.broker.models.alert import StoredAlert
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing, R
from kite_desktop.broker.parsed import ParsedKite
from kite_desktop.trading.journal.entry import Attempt

TIME_ON_ORDER_PAGE = timedelta(minutes=30)
_CLOCK_SLACK = timedelta(minutes=5)


class KiteLists:
    """Each is asked for once, if it is needed, and raises UserError if it can't be had."""

    def __init__(self, kite: ParsedKite) -> None:
        self.kite = kite
        self._read: dict[object, Listing[Any] | UserError] = {}

    async def orders(self) -> Listing[OrderStatus]:
        return await self._once(self.kite.orders)

    async def positions(self) -> Listing[Position]:
        return await self._once(self.kite.positions)

    async def gtts(self) -> Listing[StoredGtt]:
        return await self._once(self.kite.gtts)

    async def alerts(self) -> Listing[StoredAlert]:
        return await self._once(self.kite.alerts)

    async def _once(self, read: Callable[[], Awaitable[Listing[R]]]) -> Listing[R]:
        if read not in self._read:
            try:
                self._read[read] = await read()
            except UserError as error:
                self._read[read] = error
        if isinstance(listing := self._read[read], UserError):
            raise listing
        return listing


def is_timely(attempt: Attempt, moment: datetime | None) -> bool:
    """Whether something that Kite made at that moment could be this attempt's."""
    start = attempt.started_at
    longest = TIME_ON_ORDER_PAGE if attempt.state == "handed_over" else _CLOCK_SLACK
    return bool(moment and start and start - _CLOCK_SLACK <= moment <= start + longest)
