"""The catalog of instruments for one day."""

import functools
import zlib
from collections.abc import Iterator
from datetime import date

from kite_desktop.practice.market import listings
from kite_desktop.practice.market.contracts import SERIES, Series, contracts, series_on
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.protocol import Refusal

# About one row in fifteen of Kite's catalog is an NSE share.
_ROWS_PER_SHARE = 15
_CONTRACT_TOKENS = 8_000_000


class Catalog:
    """Every instrument listed on one day: at least `shares` NSE shares and about `size` rows."""

    def __init__(self, today: date, size: int, shares: int) -> None:
        self.by_id: dict[str, Instrument] = {}
        self.by_token: dict[int, Instrument] = {}
        real = listings.real_shares()
        wanted = max(shares, size // _ROWS_PER_SHARE)
        invented = list(listings.invented_shares(wanted - len(real)))
        self.shares = real + invented
        twins = map(listings.bse_twin, self.shares)
        for listed in (*listings.indices(), *self.shares, *twins, *listings.other_series()):
            self._add(listed)
        for series in SERIES:
            self._add_series(series, today)
        for share in invented:
            if len(self.by_id) >= size:
                break
            self._add_series(series_on(share), today)

    def __iter__(self) -> Iterator[Instrument]:
        return iter(self.by_id.values())

    def __getitem__(self, instrument_id: str) -> Instrument:
        if instrument := self.by_id.get(instrument_id):
            return instrument
        raise Refusal(
            "The instrument you are placing an order for has either expired or does not exist."
        )

    def _add_series(self, series: Series, today: date) -> None:
        for contract in contracts(series, today):
            # Derived from the name, so that a contract keeps its token from day to day.
            contract.exchange_token = 1 + zlib.crc32(contract.id.encode()) % _CONTRACT_TOKENS
            while contract.token in self.by_token:
                contract.exchange_token += 1
            self._add(contract)

    def _add(self, instrument: Instrument) -> None:
        self.by_id[instrument.id] = self.by_token[instrument.token] = instrument


shared_catalog = functools.lru_cache(maxsize=2)(Catalog)
