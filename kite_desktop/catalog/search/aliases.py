"""The ways people write an instrument's name."""

import re
from typing import NamedTuple

from kite_desktop.catalog.companies import companies
from kite_desktop.catalog.securities import without_series

_WORD = re.compile(r"[a-z0-9]+")

# People and the feed both put these in a name or leave them out.
LINKING_WORDS = frozenset(("and", "the", "of", "ltd", "limited"))
# These can tell two names apart, but add nothing to one that is already whole: "Wipro India".
GENERIC_WORDS = frozenset(("india", "company", "co", "corporation", "corp"))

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
    TradedIndex("BANKNIFTY", "NSE", "NIFTY BANK", ("BANK NIFTY", "BNF")),
    TradedIndex("FINNIFTY", "NSE", "NIFTY FIN SERVICE", ("FIN NIFTY", "NIFTY FINANCIAL SERVICES")),
    TradedIndex("MIDCPNIFTY", "NSE", "NIFTY MID SELECT", ("MIDCAP NIFTY", "NIFTY MIDCAP SELECT")),
    TradedIndex("NIFTYNXT50", "NSE", "NIFTY NEXT 50"),
    TradedIndex("SENSEX", "BSE", "SENSEX", ("BSE SENSEX",)),
    TradedIndex("BANKEX", "BSE", "BANKEX", ("BSE BANKEX",)),
    TradedIndex("SENSEX50", "BSE", "SNSX50", ("BSE SENSEX 50",)),
    TradedIndex("FOCIT", "BSE", "BSE FOCUSED IT"),
)

_COMMODITIES_AND_CURRENCIES = {
    "GOLD": ("gold",),
    "SILVER": ("silver",),
    "CRUDEOIL": ("crude oil", "crude"),
    "NATURALGAS": ("natural gas", "nat gas", "ng"),
    "ALUMINIUM": ("aluminium", "aluminum"),
    "LEAD": ("lead",),
    "ZINC": ("zinc",),
    "MENTHAOIL": ("mentha oil", "mentha"),
    "COTTONOIL": ("cotton oil", "cotton seed wash oil"),
    "STEELREBAR": ("steel rebar",),
    "ELECDMBL": ("electricity",),
    "MCXBULLDEX": ("bulldex",),
    "MCXMETLDEX": ("metldex",),
    "USDINR": ("usd inr", "dollar rupee", "dollar", "us dollar"),
    "EURINR": ("eur inr", "euro rupee", "euro inr"),
    "GBPINR": ("gbp inr", "pound rupee", "pound inr", "pound"),
    "JPYINR": ("jpy inr", "yen rupee", "yen inr", "yen"),
}
# Each smaller contract, with the full-sized one and the word for its size.
_SMALLER_CONTRACTS = {
    "GOLDM": ("GOLD", "mini"),
    "GOLDTEN": ("GOLD", "ten"),
    "GOLDGUINEA": ("GOLD", "guinea"),
    "GOLDPETAL": ("GOLD", "petal"),
    "SILVERM": ("SILVER", "mini"),
    "SILVERMIC": ("SILVER", "micro"),
    "CRUDEOILM": ("CRUDEOIL", "mini"),
    "NATGASMINI": ("NATURALGAS", "mini"),
    "ALUMINI": ("ALUMINIUM", "mini"),
    "LEADMINI": ("LEAD", "mini"),
    "ZINCMINI": ("ZINC", "mini"),
}
_SHORTENED_IN_INDICES = {
    "SMLCAP": "SMALL CAP",
    "MIDCAP": "MID CAP",
    "PVT": "PRIVATE",
    "IND": "INDIA",
    "CONSR": "CONSUMER",
    "DURBL": "DURABLES",
    "MKT": "MARKET",
    "MFG": "MANUFACTURING",
    "INFRA": "INFRASTRUCTURE",
}
_KIND_OF_SERIES = {"-RR": "reit", "-IV": "invit"}


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("'", ""))


def telling_words(name: str) -> list[str]:
    return [word for word in words(name) if word not in LINKING_WORDS]


def squash(text: str) -> str:
    """What is left without case, spaces and punctuation."""
    return "".join(words(text))


_BY_NAME = {squash(name): index for index in TRADED_INDICES for name in index.names}


def traded_index(name: str) -> TradedIndex | None:
    return _BY_NAME.get(squash(name))


def wordings(name: str) -> list[list[str]]:
    """A name's words as written, with "and" for "&", and without the words that only link."""
    written = words(name)
    if len(written) < 2:
        return [written]
    return [written, words(name.replace("&", " and ")), telling_words(name)]


def initials(name: list[str]) -> list[str]:
    """A name's initials, alone and with the L of "Limited": HU and HUL."""
    if len(name) < 2 or not all(map(str.isalpha, name)):
        return []
    letters = "".join(word[0] for word in name)
    return [letters, f"{letters}l"]


def of_share(tradingsymbol: str) -> list[str]:
    """What else a listing is called: its symbol without a series, and its company's names."""
    symbol = without_series(tradingsymbol)
    names = [symbol] if symbol != tradingsymbol else []
    if kind := _KIND_OF_SERIES.get(tradingsymbol.removeprefix(symbol)):
        names.append(f"{symbol} {kind}")
    if company := companies().get(symbol):
        names += [company.symbol, *company.former_symbols, *company.names]
    return names


def of_index(symbol: str) -> list[str]:
    """What else an index is called: its nicknames, and its name written out."""
    index = traded_index(symbol)
    written_out = " ".join(_SHORTENED_IN_INDICES.get(word, word) for word in symbol.split())
    names = [written_out, written_out.replace(" CAP", "CAP"), symbol.removeprefix("INDIA ")]
    return [*names, *(index.names if index else ())]


def of_underlying(exchange: str, name: str) -> list[str]:
    """What else the underlying of a contract is called, with the contract's size if it has one."""
    if exchange in CASH_EXCHANGE:
        return list(index.names) if (index := traded_index(name)) else of_share(name)
    if name not in _SMALLER_CONTRACTS:
        return list(_COMMODITIES_AND_CURRENCIES.get(name, ()))
    full_sized, size = _SMALLER_CONTRACTS[name]
    return [
        sized
        for commodity in _COMMODITIES_AND_CURRENCIES[full_sized]
        for sized in (f"{commodity} {size}", f"{size} {commodity}")
    ]
