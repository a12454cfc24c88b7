"""The P&L of everything held on one underlying against its price, today and at expiry."""

import math
from typing import Any

from kite_desktop.arguments.types import Arguments, Symbol
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.book import Book
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.books import Held, Underlying, chosen, read_underlyings
from kite_desktop.insights.report import Report
from kite_desktop.insights.risk import doubts, shorts_without_cover, summary
from kite_desktop.server.call import Call
from kite_desktop.server.tools.views.naming import named

_STEPS = 120
_MOST_IN_MENU = 50
_LEAST_REACH = 0.03  # either side of the spot
_USUAL_VOLATILITY = 0.25


class OneUnderlying(Arguments):
    underlying: Symbol | None = None


async def risk(call: Call, arguments: OneUnderlying) -> tuple[dict[str, Any], list[Row]]:
    """The figures, and the curve, which only the page needs."""
    report = Report(call.account.clock)
    underlyings = await read_underlyings(call.account, report, client=call.client)
    if not underlyings:
        return {"data": [], "missing": report.missing}, []
    shown = chosen(underlyings, arguments.underlying) if arguments.underlying else underlyings[0]
    book = shown.book_at_cost or shown.book
    lookup = call.account.catalog.lookup()
    figures = summary(shown) | {
        "data": [named(lookup, it.id, with_chain=True) | _row(it, shown) for it in shown.held],
        "underlyings": [*dict.fromkeys(it.name for it in [*underlyings[:_MOST_IN_MENU], shown])],
        "pnl_from": "entry" if shown.book_at_cost else "now",
        "shorts_without_cover": list(shorts_without_cover(shown)),
        "not_priced": doubts(shown),
        "missing": report.missing,
    }
    return figures, _curve(book) if book else []


def _row(held: Held, underlying: Underlying) -> Row:
    leg, spot = underlying.legs.get(held), underlying.spot
    greeks = leg.greeks(spot) if leg and spot else None
    volatility = leg.terms.volatility if leg and leg.terms else None
    return {
        "product": held.product,
        "quantity": held.quantity,
        "price": rounded(leg.price) if leg else None,
        "iv": rounded(volatility and 100 * volatility),
        **{name: rounded(getattr(greeks, name, None)) for name in ("delta", "theta", "vega")},
    }


def _curve(book: Book) -> list[Row]:
    """It spans the strikes, and two standard deviations of the price at expiry."""
    marks, years = [*book.strikes, *filter(None, [book.spot])], book.years_to_expiry
    volatilities = (leg.terms.volatility or 0 for leg in book.legs if leg.terms)
    deviation = (max(volatilities, default=0) or _USUAL_VOLATILITY) * math.sqrt(years or 1 / 12)
    centre = book.spot or sum(marks) / len(marks)
    reach = max(
        centre * max(2 * deviation, _LEAST_REACH), *(1.25 * abs(it - centre) for it in marks)
    )
    low, high = max(centre - reach, 0), centre + reach
    prices = {low + (high - low) * step / _STEPS for step in range(_STEPS + 1)}
    return [
        {
            "spot": price,
            "today": rounded(book.pnl_at(price)),
            "expiry": rounded(book.pnl_at(price, years)) if years else None,
        }
        for price in sorted({round(it, 4) for it in [*prices, *marks]})
    ]
