"""Arithmetic on rupee amounts that may be unknown.

None is unknown, and so is whatever depends on it. Amounts are rounded to paise, and a total is the
sum of its rounded rows. A row that lacks a figure is left out of only the sums that need it.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import StrEnum
from typing import Any, NamedTuple

from kite_desktop.broker.models.row import Listing
from kite_desktop.finance.rupees import to_paise
from kite_desktop.portfolio.gaps import unreadable_symbols

Rupees = Decimal | None


class Scope(StrEnum):
    """The sums that a row is missing from."""

    ALL = "all"  # value and both P&Ls
    TOTAL_PNL = "total_pnl"  # and the amount invested
    DAY_PNL = "day_pnl"


class LeftOut(NamedTuple):
    symbol: str
    reason: str
    scope: Scope


def unreadable_in(listing: Listing[Any] | None) -> Iterator[LeftOut]:
    return (LeftOut(it, "could not be read", Scope.ALL) for it in unreadable_symbols(listing))


def worth(quantity: Decimal | int | None, price: Decimal | None) -> Rupees:
    """Nothing is worth 0 at any price, known or not."""
    if quantity == 0:
        return Decimal(0)
    return None if quantity is None or price is None else to_paise(quantity * price)


def added(*amounts: Rupees) -> Rupees:
    """Unknown if any part is."""
    known = [amount for amount in amounts if amount is not None]
    return to_paise(sum(known)) if len(known) == len(amounts) else None


def gain(amount: Rupees, over: Rupees) -> Rupees:
    return None if amount is None or over is None else to_paise(amount - over)


def sum_of_known(amounts: Iterable[Rupees], unread: int = 0) -> Rupees:
    """Unknown only if there are rows and none has the figure. `unread` rows have none."""
    listed = list(amounts)
    known = [amount for amount in listed if amount is not None]
    return sum(known, Decimal(0)) if known or not (listed or unread) else None


def percent(part: Rupees, whole: Rupees) -> Decimal | None:
    return to_paise(100 * part / whole) if part is not None and whole else None
