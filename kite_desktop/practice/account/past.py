"""Two made-up years of trades that lead to the opening holdings, as Console would give them."""

import csv
import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from kite_desktop.base.clock import IST
from kite_desktop.practice.account.holdings import opening_holdings
from kite_desktop.practice.market.catalog import shared_catalog
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import Market, moment_of

_DAYS = 730
_NIFTY_LOT = 65
_HEADER = (
    "Symbol,ISIN,Trade Date,Exchange,Segment,Trade Type,Quantity,Price,Trade ID,Order ID,"
    "Order Execution Time"
)


class _Trade(NamedTuple):
    days_ago: int
    symbol: str
    isin: str
    quantity: int  # negative for a sale
    price: float


def made_up_tradebooks(folder: Path, today: date) -> list[Path]:
    """Write one for shares and one for F&O. Both end yesterday."""
    market = Market(shared_catalog(today, 0, 0), datetime.combine(today, time(), IST), False)
    dice = random.Random(0)
    shares = [*_holdings(market, dice), *_round_trips(market, dice)]
    books = (("Equity", "EQ", shares), ("Futures & Options", "FO", list(_options(today, dice))))
    return [_write(folder, today, *book) for book in books]


def _holdings(market: Market, dice: random.Random) -> Iterator[_Trade]:
    """Two lots of each, at its average price. The second INFY turns long-term in under a month."""
    for share_id, holding in opening_holdings(market.catalog, None).items():
        share = market.catalog[share_id]
        quantity = holding.quantity + holding.pledged + holding.mtf
        average = holding.average_price or holding.mtf_price
        older = quantity // 2
        step = round(average * dice.uniform(-0.12, 0.12) / quantity, 2)
        ages = dice.randint(380, 700), 345 if share.symbol == "INFY" else dice.randint(40, 320)
        for age, bought, price in (
            (ages[0], older, average - step * (quantity - older)),
            (ages[1], quantity - older, average + step * older),
            (1, holding.t1, average),
        ):
            if bought:
                yield _Trade(age, share.symbol, share.isin, bought, price)


def _round_trips(market: Market, dice: random.Random) -> Iterator[_Trade]:
    held = opening_holdings(market.catalog, None)
    for share in [it for it in market.catalog.shares if it.id not in held][:30]:
        bought = dice.randint(200, _DAYS - 5)
        sold = dice.randint(5, bought - 20)
        day_traded = dice.randint(5, _DAYS - 5)
        quantity = max(round(dice.uniform(40_000, 150_000) / share.base), 1)
        price = _price(market, share, day_traded)
        for age, change, at in (
            (bought, quantity, _price(market, share, bought)),
            (sold, -quantity, _price(market, share, sold) * 1.04),
            (day_traded, quantity, price),
            (day_traded, -quantity, price * dice.uniform(0.985, 1.013)),
        ):
            yield _Trade(age, share.symbol, share.isin, change, share.on_tick(at))


def _options(today: date, dice: random.Random) -> Iterator[_Trade]:
    for age in range(20, _DAYS - 10, 24):
        month = f"{today - timedelta(age - 7):%y%b}".upper()
        symbol = f"NIFTY{month}{dice.randrange(23_000, 26_500, 100)}{dice.choice(('CE', 'PE'))}"
        premium = dice.randrange(60, 220)
        yield _Trade(age, symbol, "", _NIFTY_LOT, premium)
        yield _Trade(age - 3, symbol, "", -_NIFTY_LOT, round(premium * dice.uniform(0.4, 1.55)))


def _price(market: Market, share: Instrument, days_ago: int) -> float:
    return market.at(share, moment_of(market.now.date() - timedelta(days_ago), time(11)))


def _write(folder: Path, today: date, name: str, segment: str, trades: list[_Trade]) -> Path:
    file = folder / f"{segment}.csv"
    with file.open("w", encoding="utf-8", newline="") as text:
        first, last = today - timedelta(_DAYS), today - timedelta(1)
        text.write(f"Tradebook for {name} from {first} to {last}\n{_HEADER}\n")
        rows = csv.writer(text)
        for number, (days_ago, symbol, isin, quantity, price) in enumerate(trades, 1):
            day = today - timedelta(days_ago)
            day -= timedelta(max(day.weekday() - 4, 0))
            side, at = ("buy", f"{day}T10:15:00") if quantity > 0 else ("sell", f"{day}T14:40:00")
            described = symbol, isin, day, "NSE", segment, side
            rows.writerow((*described, abs(quantity), f"{price:.2f}", number, number, at))
    return file
