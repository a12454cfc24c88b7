"""Which rows are about the same security, and whether it is taxed as equity.

Neither a symbol nor an ISIN is enough: a renaming keeps the ISIN, a split keeps the symbol, and
some rows have no ISIN. So rows that share either are joined.
"""

import re
from collections.abc import Iterable

from kite_desktop.catalog.securities import security_key

# Characters 8 and 9 of a company's ISIN: shares, rights, then InvIT and REIT units.
_EQUITY_TYPES = ("01", "20", "23", "25")
_NOT_EQUITY = re.compile(
    r"GOLD|SILVER|LIQUID|OVERNIGHT|MONEY MARKET|DEBT|GILT|G-?SEC|BOND|SDL|^SGB"
    r"|NASDAQ|S&P|HANG ?SENG|HNGSNG|GLOBAL|INTERNATIONAL|\bUS\b|FOF|FUND OF"
)
_EQUITY = re.compile(
    r"NIFTY|SENSEX|JUNIORBEES|BANKBEES|BNKBEES|ITBEES|MIDCAP|SMALLCAP|\bELSS\b|^EQUITY"
    r"|(?:FLEXI|LARGE|MID|SMALL|MULTI) ?CAP"
)


def is_equity_fund(name: str) -> bool:
    """Only if its name, or the type that Console gives it, leaves no doubt."""
    return bool(_EQUITY.search(name)) and not _NOT_EQUITY.search(name)


def is_equity(symbol: str, isin: str) -> bool:
    if isin.startswith("INF"):
        return is_equity_fund(symbol)
    if isin.startswith(("INE", "IN9")):  # a company's bonds have numbers in their symbols
        return isin[7:9] in _EQUITY_TYPES or not re.search(r"\d|-N.$", symbol)
    if isin:  # the government's
        return False
    is_fund_or_bond = re.search(r"BEES$|ETF|^SGB|^LIQUID|\dGS\d| ", symbol)
    return is_equity_fund(symbol) if is_fund_or_bond else True


def join_securities(rows: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Takes symbols with their ISINs, oldest first. Gives each `security_key` and ISIN its name.

    A security's name is its latest symbol.
    """
    newer: dict[str, str] = {}

    def name_of(alias: str) -> str:
        while (latest := newer.setdefault(alias, alias)) != alias:
            newer[alias] = alias = newer[latest]
        return alias

    for symbol, isin in rows:
        key = security_key(symbol)
        for former in {name_of(key), name_of(isin or key)}:
            newer[former] = key
        newer[key] = key
    return {alias: name_of(alias) for alias in list(newer)}
