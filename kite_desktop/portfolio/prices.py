"""An instrument's last price from the best source that there is, and which source that was."""

import contextlib
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from kite_desktop.accounts.account import Account
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.order import CASH_EXCHANGES, instrument_id
from kite_desktop.broker.models.row import Row, as_price
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.lookup import InstrumentLookup

Source = Literal["quote", "portfolio", "margin", "caller"]


@dataclass(frozen=True)
class LastPrice:
    value: Decimal
    source: Source


def price_in_portfolio(
    rows: Iterable[Row], listings: InstrumentLookup, exchange: str, tradingsymbol: str
) -> LastPrice | None:
    """From a position's or a holding's row. Shares are the same on either exchange."""
    exchanges = CASH_EXCHANGES if exchange in CASH_EXCHANGES else {exchange}
    for row in rows:
        is_named = row.get("tradingsymbol") == tradingsymbol and row.get("exchange") in exchanges
        is_it = is_named and not _is_another_company(row, listings, exchange)
        if is_it and (value := as_price(row.get("last_price"))):
            return LastPrice(value, "portfolio")
    return None


def _is_another_company(row: Row, listings: InstrumentLookup, exchange: str) -> bool:
    """The two exchanges can give one symbol to two companies."""
    if row["exchange"] == exchange:
        return False
    held = row.get("isin") or listings.isin(row["exchange"], row["tradingsymbol"])
    wanted = listings.isin(exchange, row["tradingsymbol"])
    return bool(held and wanted and held != wanted)


async def fetch_last_price(account: Account, exchange: str, tradingsymbol: str) -> LastPrice | None:
    wanted = {"exchange": exchange, "tradingsymbol": tradingsymbol}
    return (await fetch_last_prices(account, [wanted], "approvals")).get(instrument_id(wanted))


async def fetch_last_prices(
    account: Account,
    instruments: Sequence[Row],
    client: Hashable,
    sources: Collection[Source] = ("quote", "portfolio"),
) -> dict[str, LastPrice]:
    """By id, for those that have a price. The portfolio is read only if some have no quote."""
    prices = {}
    if "quote" in sources:
        with contextlib.suppress(KiteError):  # the free plan has no quotes
            quotes = await account.quotes.get(map(instrument_id, instruments), Detail.LTP, client)
            for id, quote in quotes.items():
                if value := as_price(quote.get("last_price")):
                    prices[id] = LastPrice(value, "quote")
    unquoted = [each for each in instruments if instrument_id(each) not in prices]
    if unquoted and "portfolio" in sources:
        rows = (await account.kite.positions())["net"] + await account.kite.holdings()
        listings = account.catalog.lookup()
        for each in unquoted:
            if last := price_in_portfolio(rows, listings, each["exchange"], each["tradingsymbol"]):
                prices[instrument_id(each)] = last
    return prices
