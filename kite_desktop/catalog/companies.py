"""The most traded companies, with the symbols they once had and the names people call them by.

Kite's feed has none of this. `resources/companies.csv` is model-labelled, and roughly in order of
prominence. A former symbol there is a renaming of the same share, never a merger or a demerger.
"""

import csv
from functools import cache
from typing import NamedTuple

from kite_desktop.base.bundled import RESOURCES


class Company(NamedTuple):
    """One listed company, and what else it is or was called."""

    symbol: str  # the latest on NSE, without a series
    former_symbols: tuple[str, ...]
    names: tuple[str, ...]  # everyday and former


@cache
def companies() -> dict[str, Company]:
    """Each company under its symbol and under each former one, the most prominent first."""
    with (RESOURCES / "companies.csv").open(encoding="utf-8", newline="") as file:
        listed = [
            Company(row["symbol"], _several(row["former_symbols"]), _several(row["names"]))
            for row in csv.DictReader(file)
        ]
    return {symbol: each for each in listed for symbol in (each.symbol, *each.former_symbols)}


def _several(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))
