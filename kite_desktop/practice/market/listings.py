"""Shares and indices: real names at made-up prices, and made-up companies for a large catalog."""

import csv
import itertools
from collections.abc import Iterator
from dataclasses import replace

from kite_desktop.base.bundled import RESOURCES
from kite_desktop.practice.market.instrument import Instrument

_INDICES = (
    ("NSE", "NIFTY 50", 1001, 26000),
    ("NSE", "NIFTY BANK", 1016, 59000),
    ("NSE", "NIFTY FIN SERVICE", 1007, 27500),
    ("NSE", "NIFTY MID SELECT", 1125, 13800),
    ("NSE", "NIFTY NEXT 50", 1058, 69000),
    ("NSE", "NIFTY IT", 1015, 38000),
    ("NSE", "INDIA VIX", 1035, 13),
    ("BSE", "SENSEX", 1, 85000),
    ("BSE", "BANKEX", 1073, 66000),
)
_TICKS = ((250, 0.01), (1000, 0.05), (5000, 0.1), (10000, 0.5), (20000, 1.0))
_SYLLABLES = [consonant + vowel for consonant in "BDGHJKLMNPRSTV" for vowel in "AEIOU"]
_TRADES = ("STEEL", "PHARMA", "TEXTILES", "FINANCE", "CEMENT", "MOTORS", "FOODS", "POWER", "LABS")


def indices() -> Iterator[Instrument]:
    for exchange, symbol, token, level in _INDICES:
        own_id = f"{exchange}:{symbol}"
        yield Instrument(exchange, symbol, symbol, token, own_id, level, 0.0, is_index=True, lot=0)


def real_shares() -> list[Instrument]:
    table = (RESOURCES / "practice" / "shares.csv").read_text("utf-8").splitlines()
    return [
        _share(r["symbol"], r["name"], int(r["exchange_token"]), float(r["price"]), r["isin"])
        for r in csv.DictReader(table)
    ]


def invented_shares(count: int) -> Iterator[Instrument]:
    stems = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=2)]
    for number in range(count):
        # A stride that shares no factor with the number of stems visits each, out of order.
        lap, place = divmod(number, len(stems))
        stem = stems[place * 1261 % len(stems)] + _SYLLABLES[(place + lap) % len(_SYLLABLES)]
        trade = _TRADES[number % len(_TRADES)]
        price = 100 + number * 7919 % 3900
        yield _share(stem + trade[:4], f"{stem} {trade}", 100_000 + number, price, "")


def other_series() -> list[Instrument]:
    """A property trust that is held under its BSE name, a small company and a gold bond."""
    trust = _share("MINDSPACE-RR", "MINDSPACE BUSINESS P REIT", 22308, 470, "INE0CCU25019")
    trust.underlying = "BSE:MINDSPACE"
    small = replace(_share("AISL-SM", "ANI INTEGRATED SERV", 482, 80, ""), lot=600)
    bond = _share("SGBJUN28-GB", "2.5%GOLDBONDS2028SR-III", 19078, 12800, "")
    return [trust, bse_twin(trust), small, bond]


def bse_twin(share: Instrument) -> Instrument:
    return replace(
        share,
        exchange="BSE",
        symbol=share.symbol.removesuffix(f"-{share.series}"),
        exchange_token=500_000 + share.exchange_token,
        tick=min(share.tick, 0.05),
    )


def _share(symbol: str, name: str, token: int, price: float, isin: str) -> Instrument:
    tick = next((tick for below, tick in _TICKS if price < below), 5.0)
    isin = isin or f"INEP{token:06d}10"
    most = 100_000 if price < 50 else 0
    own_id = f"NSE:{symbol}"
    return Instrument("NSE", symbol, name, token, own_id, price, tick, isin=isin, max_order=most)
