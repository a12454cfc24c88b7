"""What the whole account would make or lose if prices, volatility or the date moved."""

import asyncio
import math
from collections.abc import Iterator, Sequence

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.book import Book, Scenario
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.books import Underlying, read_underlyings
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.cover import Danger, Stake, shortfall

RISK_FIGURES = (Figure.HOLDINGS_VALUE, Figure.POSITIONS_VALUE, Figure.CONTRACT_SIZES)

_GRID = (-10, -5, -2, 0, 2, 5, 10)
_ROWS_IN_LISTS = 10
_METHOD = (
    "P&L is the change from now, with every underlying moved by the same percent. Totals omit "
    "whole underlyings that are in left_out_of_totals. See help /holdings/risk."
)


async def risk(account: Account, only: str | None, scenario: Scenario, top: int | None) -> Row:
    report = Report(account.clock, top)
    report.shows(account, *RISK_FIGURES)
    if (underlyings := await read_underlyings(account, report, only)) is None:
        return report.finish({"scenario": None, "grid": None, "underlyings": None}, _METHOD)
    return await asyncio.to_thread(_risk, underlyings, scenario, report)


def _risk(underlyings: list[Underlying], scenario: Scenario, report: Report) -> Row:
    counted = [it.book for it in underlyings if it.book and it.book.greeks]
    left_out = [it.name for it in underlyings if not (it.book and it.book.greeks)]

    def total(scenario: Scenario) -> float | None:
        pnls = (book.pnl_in(scenario) or 0 for book in counted)
        return rounded(sum(pnls)) if counted or not left_out else None

    def listed(name: str, rows: Sequence[object]) -> list[object]:
        return report.listed(name, rows, _ROWS_IN_LISTS)

    rows = [
        summary(it) | {"scenario_pnl": rounded(it.book.pnl_in(scenario) if it.book else None)}
        for it in underlyings[: report.limit(_ROWS_IN_LISTS)]
    ]
    uncovered = [row for it in underlyings for row in shorts_without_cover(it)]
    body = {
        "scenario": scenario._asdict() | {"pnl": total(scenario)},
        "grid": [
            {"spot_percent": move, "pnl": total(scenario._replace(spot_percent=move))}
            for move in _GRID
        ],
        "underlyings": report.listed("underlyings", rows, _ROWS_IN_LISTS, len(underlyings)),
        "shorts_without_cover": listed("shorts_without_cover", uncovered),
        "left_out_of_totals": listed("left_out_of_totals", left_out),
        "not_priced": listed("not_priced", [row for it in underlyings for row in doubts(it)]),
    }
    return report.finish(body, _METHOD)


def summary(underlying: Underlying) -> Row:
    """Shares alone have no expiry, and no Greek but delta."""
    spot, greeks = underlying.spot, underlying.book.greeks if underlying.book else None
    row = {
        "underlying": underlying.name,
        "spot": rounded(spot, 4),
        "delta": rounded(greeks.delta) if greeks else None,
        "exposure": rounded(greeks.delta * spot) if greeks and spot else None,
    }
    if not (expiry := underlying.expiry):
        return row
    return row | {
        "gamma": rounded(greeks.gamma, 5) if greeks else None,
        "theta": rounded(greeks.theta) if greeks else None,
        "vega": rounded(greeks.vega) if greeks else None,
        "expiry": expiry.isoformat(),
        "worst_loss_at_expiry": _worst_loss(underlying.book),
        "worst_loss_from_entry": _worst_loss(underlying.book_at_cost),
    }


def doubts(underlying: Underlying) -> list[Row]:
    return [{"id": id, "reason": reason} for id, reason in underlying.doubts.items()]


def shorts_without_cover(underlying: Underlying) -> Iterator[Row]:
    """Cover that ends before its short does counts now, but not `before_expiry`."""
    stakes = [Stake(it.contract, max(-it.quantity, 0), it.quantity) for it in underlying.held]
    for danger in Danger:
        ids = [
            it.id
            for it in underlying.held
            if it.quantity < 0 and it.contract.danger_if_short is danger
        ]
        lacking = shortfall(stakes, underlying.name, danger) if ids else None
        if lacking and lacking.before_expiry:
            yield {
                "underlying": underlying.name,
                "against": danger.name.lower(),
                "quantity": lacking.now,
                "before_expiry": lacking.before_expiry,
                "shorts": ids,
            }


def _worst_loss(book: Book | None) -> float | str | None:
    loss = book.worst_loss() if book else None
    return "unlimited" if loss == math.inf else rounded(loss)
