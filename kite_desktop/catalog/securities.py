"""A security's identity, whatever its exchange, series or former symbol.

Kite appends the series to a symbol when it isn't EQ, and the series changes when an exchange
restricts trading: JIOFIN, JIOFIN-BE and JIOFIN-T are one share.
"""

import re
from functools import lru_cache

from kite_desktop.catalog.companies import companies

# Only series that say how a security trades. Those that say which of an issuer's securities it is
# must stay: bonds (N1, YA), debentures (D1), preference shares (P1), warrants (W1), rights (RE).
_SERIES = re.compile(
    r"""(?:
        -(?:BE|BZ)                  # NSE: trade for trade
      | -(?:SM|ST|SZ|IT)            # NSE: small and medium enterprises
      | -(?:RR|RT|IV|ID)            # NSE: REITs and InvITs
      | -(?:GB|GS|SG|TB)            # NSE: gold bonds, government bonds and treasury bills
      | -(?:T|X|XT|Z|MT)            # BSE's groups, as Console writes them
      | (?<=-RE)-R                  # BSE's group for rights, which -RE still tells from the share
      | (?:(?<=PP)|(?<=PP\d))-[EX]1 # NSE: partly paid, which PP still tells from the share
    )\Z""",
    re.VERBOSE,
)


def without_series(tradingsymbol: str) -> str:
    """AISL for AISL-SM. A hyphen that is part of the name stays, as in BAJAJ-AUTO."""
    return _SERIES.sub("", tradingsymbol)


@lru_cache(maxsize=16384)
def security_key(tradingsymbol: str) -> str:
    """The same string for every symbol of one security: its latest, without a series.

    Only the most traded companies' former symbols are known, and two exchanges can give one symbol
    to different companies. So where both sides have an ISIN, compare that too.
    """
    symbol = without_series(tradingsymbol.strip().upper())
    company = companies().get(symbol)
    return company.symbol if company else symbol


def symbols_of(tradingsymbol: str) -> tuple[str, ...]:
    """Every symbol that this security is known to have had, without a series, the latest first."""
    key = security_key(tradingsymbol)
    company = companies().get(key)
    return (key, *company.former_symbols) if company else (key,)
