"""The figures in the menu, read from Kite each time that it opens."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from enum import Enum

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import OF_THE_DAY, Figure
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.row import Listing
from kite_desktop.finance.rupees import rupees, signed_rupees
from kite_desktop.portfolio.pnl import AccountPnl
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.portfolio.sums import Scope


class Absent(Enum):
    LOADING = "…"
    UNAVAILABLE = "unavailable"


class TrayFigures:
    def __init__(self, account: Account) -> None:
        self.funds: str | Absent = Absent.LOADING
        self.day_pnl: str | Absent = Absent.LOADING
        self.open_orders: Listing[OrderStatus] | Absent = Absent.LOADING
        self._account = account

    async def read(self, with_amounts: bool, on_arrival: Callable[[], object]) -> None:
        """Each figure arrives, or fails, by itself."""

        async def fill(name: str, reading: Callable[[], Awaitable[object]]) -> None:
            try:
                setattr(self, name, await reading())
            except UserError:
                setattr(self, name, Absent.UNAVAILABLE)
            on_arrival()

        readings: dict[str, Callable[[], Awaitable[object]]] = {"open_orders": self._open_orders}
        if with_amounts:
            readings |= {"funds": self._funds, "day_pnl": self._day_pnl}
        await asyncio.gather(*map(fill, readings, readings.values()))

    async def _open_orders(self) -> Listing[OrderStatus] | Absent:
        """Latest first."""
        orders = await self._account.parsed.orders()
        live = tuple(row for row in reversed(orders.rows) if row.is_live)
        is_unknown = not (live or orders.is_complete)
        return Absent.UNAVAILABLE if is_unknown else replace(orders, rows=live)

    async def _funds(self) -> str | Absent:
        funds = await self._account.parsed.funds()
        if (equity := funds.available_on("NSE")) is None:
            return Absent.UNAVAILABLE
        commodity = funds.available_on("MCX") if funds.has_commodity_ledger else None
        return rupees(equity) + (f" and {rupees(commodity)} in commodity" if commodity else "")

    async def _day_pnl(self) -> str | Absent:
        pnl = AccountPnl.of(await read_snapshot(self._account, Part.HOLDINGS, Part.POSITIONS))
        if pnl.day_pnl is None:
            return Absent.UNAVAILABLE
        left_out = sum(it.scope is not Scope.TOTAL_PNL for it in pnl.left_out)
        caveat = f" ({counted(left_out, 'item')} left out)" if left_out else ""
        return signed_rupees(pnl.day_pnl) + caveat + doubt_mark(self._account, *OF_THE_DAY)


def doubt_mark(account: Account, *figures: Figure) -> str:
    return " (in doubt: see Doctor)" if account.doubts.about(*figures) else ""
