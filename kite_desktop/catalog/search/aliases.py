"""The ways people write an instrument's name."""

import re
from typing import NamedTuple

_WORD = re.compile(r"[a-z0-9]+")

CASH_EXCHANGE = {"NFO": "NSE", "BFO": "BSE"}
DERIVATIVE_EXCHANGE = {cash: derivative for derivative, cash in CASH_EXCHANGE.items()}


class TradedIndex(NamedTuple):
    """An index whose contracts go by another name than its own."""

    underlying: str
    exchange: str
    symbol: str
    nicknames: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.underlying, self.symbol, *self.nicknames)


TRADED_INDICES = (
    TradedIndex("NIFTY", "NSE", "NIFTY 50"),
    TradedIndex("BANKNIFTY", "NSE", "NIFTY BANK", ("BANK NIFTY",)),
    TradedIndex("FINNIFTY", "NSE", "NIFTY FIN SERVICE", ("FIN NIFTY", "NIFTY FINANCIAL SERVICES")),
    TradedIndex("MIDCPNIFTY", "NSE", "NIFTY MID SELECT", ("MIDCAP NIFTY", "NIFTY MIDCAP SELECT")),
    TradedIndex("NIFTYNXT50", "NSE", "NIFTY NEXT 50"),
    TradedIndex("SENSEX", "BSE", "SENSEX", ("BSE SENSEX",)),
    TradedIndex("BANKEX", "BSE", "BANKEX", ("BSE BANKEX",)),
    TradedIndex("SENSEX50", "BSE", "SNSX50", ("BSE SENSEX 50",)),
    TradedIndex("FOCIT", "BSE", "BSE FOCUSED IT"),
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def squash(text: str) -> str:
    """What is left without case, spaces and punctuation."""
    return "".join(words(text))


_BY_NAME = {squash(name): index for index in TRADED_INDICES for name in index.names}


def traded_index(name: str) -> TradedIndex | None:
    return _BY_NAME.get(squash(name))
