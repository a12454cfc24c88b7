"""One reading of everything that Kite says about an account."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from kite_desktop.accounts.account import Account
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.row import KiteRow, Listing, Row
from kite_desktop.catalog.lookup import InstrumentLookup

R = TypeVar("R", bound=KiteRow)


@dataclass(frozen=True)
class Reading:
    """By the names in `broker.vocabulary`. A reply that is one object is a list of one."""

    lookup: InstrumentLookup
    replies: dict[str, Listing[Any]]
    failures: dict[str, KiteError]

    def rows(self, reply: str, model: type[R]) -> list[R]:
        return [row for row in self.replies.get(reply, ()) if isinstance(row, model)]

    def raw_rows(self, reply: str) -> list[Row]:
        listing = self.replies.get(reply, Listing())
        return [*(row.raw for row in listing), *listing.unreadable]


async def read_everything(account: Account) -> Reading:
    """Raises only LoginRequired."""
    parsed = account.parsed
    readers: dict[str, Callable[[], Awaitable[Listing[Any] | KiteRow]]] = {
        "holdings": parsed.holdings,
        "holdings_summary": parsed.holdings_summary,  # next, so that both see the same prices
        "positions": parsed.positions,
        "orders": parsed.orders,
        "trades": parsed.trades,
        "gtts": parsed.gtts,
        "alerts": parsed.alerts,
        "mutual_funds": parsed.fund_holdings,
        "funds": parsed.funds,
        "profile": parsed.user,
    }
    reading = Reading(await account.catalog.lookup_when_ready(), {}, {})
    results = await asyncio.gather(*(read() for read in readers.values()), return_exceptions=True)
    for name, result in zip(readers, results, strict=True):
        if isinstance(result, KiteError):
            reading.failures[name] = result
        elif isinstance(result, BaseException):
            raise result
        else:
            reading.replies[name] = result if isinstance(result, Listing) else Listing((result,))
    return reading
