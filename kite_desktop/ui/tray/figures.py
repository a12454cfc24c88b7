"""The figures in the menu, read from Kite each time that it opens."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import Enum

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import ENDED
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rupees, signed_rupees
from kite_desktop.portfolio.pnl import AccountPnl


class Absent(Enum):
    LOADING = "…"
    UNAVAILABLE = "unavailable"


class TrayFigures:
    def __init__(self, account: Account) -> None:
        self.funds: str | Absent = Absent.LOADING
        self.day_pnl: str | Absent = Absent.LOADING
        self.open_orders: list[Row] | Absent = Absent.LOADING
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

    async def _open_orders(self) -> list[Row]:
        return [
            row for row in reversed(await self._account.kite.orders()) if row["status"] not in ENDED
        ]

    async def _funds(self) -> str | Absent:
        margins = await self._account.kite.margins()
        equity, commodity = ((margins.get(it) or {}).get("net") for it in ("equity", "commodity"))
        if equity is None:
            return Absent.UNAVAILABLE
        return rupees(equity) + (f" and {rupees(commodity)} in commodity" if commodity else "")

    async def _day_pnl(self) -> str | Absent:
        kite = self._account.kite
        holdings, positions = await asyncio.gather(kite.holdings(), kite.positions())
        profits = AccountPnl.of(holdings, positions["net"], self._account.catalog.lookup())
        if profits.day_pnl is None:
            return Absent.UNAVAILABLE
        left_out = len(profits.left_out)
        caveat = f" ({counted(left_out, 'item')} left out)" if left_out else ""
        return signed_rupees(profits.day_pnl) + caveat
