"""Every share and fund in one compact table: from Kite, or with no Kite app, from a statement."""

import asyncio
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import OF_HOLDINGS
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.history.service import History
from kite_desktop.history.statement import StatedHolding
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.gaps import was_listed
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.portfolio.sums import Rupees, gain, percent, worth
from kite_desktop.portfolio.valuation import (
    HoldingsTotals,
    HoldingValue,
    folios_by_fund,
    total_of,
    value_fund,
    value_shares,
)

_COLUMNS = (
    *("name", "quantity", "average_price", "last_price", "value"),
    *("pnl", "pnl_percent", "day_pnl", "weight_percent"),
)
_LIVE = (
    "Largest first. Quantities count T1, pledged and MTF shares and today's trades. Prices are "
    "Kite's untimed last prices, and funds' latest NAVs. Totals leave out what is null."
)
_STATED = (
    "Largest first, from Console's holdings statement: quantities and closing prices are as of its "
    "day, and not live. A null is unknown, and is left out of totals."
)


class _Group(NamedTuple):
    rows: list[tuple[str, HoldingValue]]
    totals: HoldingsTotals


async def holdings(
    account: Account, history: History, top: int | None, most_bytes: int | None, *, with_funds: bool
) -> Row:
    """Without `top`, as many rows as fit in `most_bytes`."""
    report = Report(account.clock, top, most_bytes)
    if account.has_no_app:
        return await _from_statement(account, history, report, with_funds)
    await account.require_login()
    report.shows(account, *OF_HOLDINGS)
    shares, funds = await asyncio.gather(
        _shares(account, report), _funds(account, report) if with_funds else asyncio.sleep(0)
    )
    return await asyncio.to_thread(lambda: report.finish(_table(report, shares, funds), _LIVE))


async def _shares(account: Account, report: Report) -> _Group | None:
    snapshot = await report.snapshot(account, Part.HOLDINGS, Part.POSITIONS)
    if gap := report.missing.pop(Part.POSITIONS, None):
        report.missing["todays_purchases"] = gap
    if not was_listed(snapshot.holdings):
        return None
    owned = await asyncio.to_thread(value_shares, snapshot)
    return _Group([(share.id, value) for share, value in owned.values.items()], owned.totals)


async def _funds(account: Account, report: Report) -> _Group | None:
    folios = await report.listing("mutual_funds", account.parsed.fund_holdings())
    if not (folios and was_listed(folios)):
        return None
    rows = [(it[0].fund or it[0].tradingsymbol, value_fund(it)) for it in folios_by_fund(folios)]
    return _Group(rows, total_of([value for _, value in rows], unread=len(folios.unreadable)))


async def _from_statement(
    account: Account, history: History, report: Report, with_funds: bool
) -> Row:
    statement = await history.study(account, lambda records: records.results.holdings_statement)
    if not statement:
        raise UserError(
            f"Profile '{account.name}' has no Kite app and no holdings statement. Download one "
            "from Console > Portfolio > Holdings, and drop it on Kite Desktop's History page."
        )

    def group(segment: str) -> _Group | None:
        rows = [(it.symbol, _value(it)) for it in statement.holdings if it.segment == segment]
        is_known = segment in statement.heading.topics
        return _Group(rows, total_of([value for _, value in rows])) if is_known else None

    table = _table(report, group("shares"), group("funds") if with_funds else None)
    return report.finish({"as_of": str(statement.heading.last_day), **table}, _STATED)


def _value(held: StatedHolding) -> HoldingValue:
    cost, value = (worth(held.quantity, it) for it in (held.average_price, held.close_price))
    return HoldingValue(held.quantity, cost, value, gain(value, cost), None)


def _table(report: Report, shares: _Group | None, funds: _Group | None) -> Row:
    held = [each for group in (shares, funds) if group for each in group.rows]
    held.sort(key=lambda each: -(each[1].value or 0))
    # Without the shares, the funds would pass for the whole portfolio.
    knows_shares = shares and shares.totals.value is not None
    whole = total_of([value for _, value in held]) if knows_shares else None
    if unknown := [name for name, it in held if it.pnl is None]:
        report.missing["pnl"] = f"No cost or no price for {plain(', '.join(unknown), 300)}."
    return {
        "total": _totals(whole),
        "shares": _totals(shares.totals if shares else None),
        "mutual_funds": _totals(funds.totals if funds else None),
        "columns": _COLUMNS,
        "rows": report.table([_row(*each, whole.value if whole else None) for each in held]),
    }


def _totals(totals: HoldingsTotals | None) -> Row | None:
    if not totals:
        return None
    names = ("invested", "value", "pnl", "pnl_percent", "day_pnl")
    return {"count": totals.count} | {name: rounded(getattr(totals, name)) for name in names}


def _row(name: str, held: HoldingValue, whole: Rupees) -> list[object]:
    quantity = held.quantity
    prices = (it / quantity if it and quantity else None for it in (held.invested, held.value))
    amounts = (held.value, held.pnl, held.pnl_percent, held.day_pnl, percent(held.value, whole))
    count = int(quantity) if quantity == int(quantity) else rounded(quantity, 3)
    return [plain(name, 60), count, *(rounded(it, 4) for it in prices), *map(rounded, amounts)]
