"""Telling a seller that a short wait would make the sale long-term."""

import contextlib
from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted, plain
from kite_desktop.finance.rupees import grouped
from kite_desktop.history.records import Records
from kite_desktop.history.service import History
from kite_desktop.history.tax import add_months, long_term_from
from kite_desktop.portfolio.shares import Share

SHORT_WAIT = timedelta(days=30)


class _Wait(NamedTuple):
    until: date
    symbol: str
    quantity: float  # of those sold, how many it would make long-term
    is_all: bool


async def long_term_note(
    history: History, account: Account, sales: Mapping[Share, int]
) -> str | None:
    """A sentence about selling so many of each holding, if any of them is nearly long-term.

    It asks Kite for nothing and never fails. It says nothing of lots that don't match the holding.
    """

    def work(records: Records) -> str | None:
        waits = sorted(filter(None, (_wait_for(records, *sale) for sale in sales.items())))
        return _in_words(waits, records.today) if waits else None

    with contextlib.suppress(UserError):
        if sales and await history.may_know_of(account, add_months(account.clock.today(), -10)):
            return await history.study(account, work)
    return None


def _wait_for(records: Records, share: Share, quantity: int) -> _Wait | None:
    name, today = records.results.name_of(share.tradingsymbol, share.isin), records.today
    position = records.results.positions.get(name)
    if not (position and position.is_equity and round(position.quantity, 3) == share.quantity):
        return None
    # A sale meets today's purchases first, and those are no part of the holding.
    left, waiting, until = float(quantity - share.bought_today("CNC")), 0.0, today
    for lot in records.results.lots([name]).get(name, []):
        if left > 0 and today < long_term_from(lot.day) <= today + SHORT_WAIT:
            waiting, until = waiting + min(left, lot.quantity), long_term_from(lot.day)
        left -= lot.quantity
    return _Wait(until, share.tradingsymbol, waiting, waiting == quantity) if waiting else None


def _in_words(waits: list[_Wait], today: date) -> str:
    if len(waits) > 1:
        each = ", ".join(f"{it.symbol} from {it.until.day} {it.until:%b}" for it in waits)
        return f"Waiting would make some of these long-term for tax: {plain(each, 150)}."
    ((until, symbol, quantity, is_all),) = waits
    which = f"this sale of {symbol}" if is_all else f"{grouped(quantity)} of these {symbol}"
    return (
        f"Waiting {counted((until - today).days, 'day')}, until {until.day} {until:%b}, "
        f"would make {which} long-term for tax."
    )
