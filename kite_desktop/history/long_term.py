"""Telling a seller that a short wait would make the sale long-term."""

import contextlib
from datetime import timedelta

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted
from kite_desktop.finance.rupees import grouped
from kite_desktop.history.records import Records
from kite_desktop.history.service import History
from kite_desktop.history.tax import add_months, long_term_from
from kite_desktop.portfolio.shares import Share

SHORT_WAIT = timedelta(days=30)


async def long_term_note(
    history: History, account: Account, share: Share, quantity: int
) -> str | None:
    """A sentence about selling so many of a holding, if any of them is nearly long-term.

    It asks Kite for nothing and never fails. Lots that don't add up to the holding give None.
    """
    symbol, held = share.tradingsymbol, share.quantity
    # A sale meets today's purchases first, and those are no part of the holding.
    from_holding = quantity - share.bought_today("CNC")

    def work(records: Records) -> str | None:
        name, today = records.results.name_of(symbol, share.isin), records.today
        position = records.results.positions.get(name)
        if not (position and position.is_equity and round(position.quantity, 3) == held):
            return None
        left, waiting, until = float(from_holding), 0.0, today
        for lot in records.results.lots([name]).get(name, []):
            if left > 0 and today < long_term_from(lot.day) <= today + SHORT_WAIT:
                waiting, until = waiting + min(left, lot.quantity), long_term_from(lot.day)
            left -= lot.quantity
        if not waiting:
            return None
        which = "this sale" if waiting == quantity else f"{grouped(waiting)} of these shares"
        return (
            f"{symbol}: waiting {counted((until - today).days, 'day')}, until {until.day} "
            f"{until:%b}, would make {which} long-term for tax."
        )

    with contextlib.suppress(UserError):
        if await history.may_know_of(account, add_months(account.clock.today(), -10)):
            return await history.study(account, work)
    return None
