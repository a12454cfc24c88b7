"""How the money in shares and mutual funds is spread."""

import asyncio
import math

from kite_desktop.accounts.account import Account
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.share_rows import Share, Shares
from kite_desktop.portfolio.valuation import value_fund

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


async def allocation(account: Account, top: int | None) -> Row:
    answer, kite = Report(account.clock, top), account.kite
    holdings, views, fund_rows = await asyncio.gather(
        answer.read("holdings", kite.holdings()),
        answer.read("todays_purchases", kite.positions()),
        answer.read("mutual_funds", kite.fund_holdings()),
    )
    owned = Shares(holdings or (), views["net"] if views else (), account.catalog.lookup())
    shares = [_share(share) for share in owned if share.quantity]
    funds = _funds(fund_rows or [])
    if any(0 < _pledged(row) <= (row.get("quantity") or 0) for row in fund_rows or ()):
        answer.missing["pledged_fund_units"] = _PLEDGED
    priced = sorted((it for it in shares + funds if it["value"]), key=lambda it: -it["value"])
    unpriced = [it for it in shares + funds if not it["value"]]
    # Without the holdings, whatever is left would pass for the whole portfolio.
    whole = None if holdings is None or (unpriced and not priced) else _value(priced)

    def weight(rows: list[Row]) -> float | None:
        return rounded(100 * _value(rows) / whole) if whole else None

    def group(rows: list[Row]) -> Row:
        value = None if rows and not _value(rows) else rounded(_value(rows))
        return {"count": len(rows), "value": value, "weight_percent": value and weight(rows)}

    largest = answer.listed("largest", priced, 20)
    for row in largest:
        row["weight_percent"] = weight([row])
    squares = math.fsum(row["value"] ** 2 for row in priced)
    body = {
        "total_value": rounded(whole),
        "shares": None if holdings is None else group(shares),
        "mutual_funds": None if fund_rows is None else group(funds),
        "concentration": {
            **{f"top_{count}_percent": weight(priced[:count]) for count in (1, 5, 10)},
            "effective_count": rounded(whole**2 / squares, 1) if whole else None,
        },
        "largest": largest,
        "unpriced": answer.listed("unpriced", unpriced, 10),
    }
    return answer.finish(body, _METHOD)


def _value(rows: list[Row]) -> float:
    return math.fsum(row["value"] or 0 for row in rows)


def _share(share: Share) -> Row:
    value = share.last_price and share.last_price * share.quantity
    return {"id": share.id, "quantity": share.quantity, "value": rounded(value)}


def _funds(rows: list[Row]) -> list[Row]:
    """One row for each fund, however many folios hold it."""
    folios: dict[str, list[Row]] = {}
    for row in rows:
        if _units(row):
            folios.setdefault(row["tradingsymbol"], []).append(row)
    return [_fund(each[0], sum(map(_units, each))) for each in folios.values()]


def _units(row: Row) -> float:
    """More pledged units than the quantity can't be a part of it."""
    units = row.get("quantity") or 0
    return units + _pledged(row) if _pledged(row) > units else units


def _pledged(row: Row) -> float:
    return row.get("pledged_quantity") or 0


def _fund(row: Row, units: float) -> Row:
    return {
        "fund": plain(row.get("fund") or row["tradingsymbol"], 60),
        "quantity": rounded(units, 3),
        "value": value_fund(row | {"quantity": units}).value,
    }
