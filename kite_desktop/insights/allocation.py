"""How the money in shares and mutual funds is spread."""

import asyncio
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.text import plain
from kite_desktop.broker.models.holding import FundHolding
from kite_desktop.broker.models.row import Listing, Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.report import Report
from kite_desktop.portfolio import valuation
from kite_desktop.portfolio.gaps import was_listed
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.portfolio.sums import Rupees, percent, sum_of_known

_METHOD = (
    "Weights are of total_value: shares (T1, pledged, MTF and today's purchases included) at "
    "Kite's untimed last prices, plus mutual funds at their latest NAV. It leaves out cash, "
    "intraday and F&O positions, MTF loans, and anything unpriced or missing. Funds and ETFs are "
    "not looked through. effective_count is 1 / the sum of squared weights."
)
_PLEDGED = (
    "Kite doesn't say whether a fund's quantity counts its pledged units. If not, funds are worth "
    "more than shown: see pledged_quantity in mutual_funds holdings."
)


class _Asset(NamedTuple):
    value: Rupees
    row: Row


async def allocation(account: Account, top: int | None) -> Row:
    report = Report(account.clock, top)
    report.shows(account, Figure.HOLDINGS_VALUE, Figure.HOLDINGS_PNL)
    snapshot, folios = await asyncio.gather(
        report.snapshot(account, Part.HOLDINGS, Part.POSITIONS),
        report.listing("mutual_funds", account.parsed.fund_holdings()),
    )
    return await asyncio.to_thread(_allocation, snapshot, folios, report)


def _allocation(snapshot: Snapshot, folios: Listing[FundHolding] | None, report: Report) -> Row:
    if gap := report.missing.pop(Part.POSITIONS, None):
        report.missing["todays_purchases"] = gap
    if any(map(valuation.may_have_more_units, folios or ())):
        report.missing["pledged_fund_units"] = _PLEDGED

    owned = valuation.value_shares(snapshot)
    shares = [
        _Asset(it.value, {"id": share.id, "quantity": it.quantity, "value": rounded(it.value)})
        for share, it in owned.values.items()
    ]
    by_fund = [(it[0], valuation.value_fund(it)) for it in valuation.folios_by_fund(folios or ())]
    funds = [_fund(*each) for each in by_fund]
    if uncosted := [_name(fund) for fund, it in by_fund if it.invested is None]:
        names = plain(", ".join(uncosted), 200)
        report.missing["fund_costs"] = f"Unknown, so left out of invested and pnl: {names}."
    priced = sorted((it for it in shares + funds if it.value), key=lambda it: -(it.value or 0))
    unpriced = [it.row for it in shares + funds if not it.value]
    # Without the holdings, whatever is left would pass for the whole portfolio.
    knows_shares = was_listed(snapshot.holdings) and owned.totals.value is not None
    whole = _value(shares + funds) if knows_shares else None

    def weight(value: Rupees) -> float | None:
        return rounded(percent(value, whole))

    def group(totals: valuation.HoldingsTotals) -> Row:
        sums = {name: rounded(getattr(totals, name)) for name in ("value", "invested", "pnl")}
        return {"count": totals.count, **sums, "weight_percent": weight(totals.value)}

    unread_funds = len(folios.unreadable) if folios else 0
    funds_totals = valuation.total_of([it for _, it in by_fund], unread=unread_funds)
    squares = sum((it.value or Decimal(0)) ** 2 for it in priced)
    largest = [it.row | {"weight_percent": weight(it.value)} for it in priced]
    body = {
        "total_value": rounded(whole),
        "shares": group(owned.totals) if was_listed(snapshot.holdings) else None,
        "mutual_funds": group(funds_totals) if was_listed(folios) else None,
        "concentration": {
            **{f"top_{count}_percent": weight(_value(priced[:count])) for count in (1, 5, 10)},
            "effective_count": rounded(whole**2 / squares, 1) if whole else None,
        },
        "largest": report.listed("largest", largest, 20),
        "unpriced": report.listed("unpriced", unpriced, 10),
    }
    return report.finish(body, _METHOD)


def _value(assets: Iterable[_Asset]) -> Rupees:
    return sum_of_known(it.value for it in assets)


def _name(fund: FundHolding) -> str:
    return plain(fund.fund or fund.tradingsymbol, 60)


def _fund(fund: FundHolding, held: valuation.HoldingValue) -> _Asset:
    figures = {"value": rounded(held.value), "pnl": rounded(held.pnl)}
    return _Asset(
        held.value, {"fund": _name(fund), "quantity": rounded(held.quantity, 3)} | figures
    )
