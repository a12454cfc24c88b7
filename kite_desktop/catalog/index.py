"""The index of one day's instruments. Each query of it is quick enough for the GUI thread."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path

from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import InvalidInput
from kite_desktop.catalog.chain import Chain, read_chain, spot_of
from kite_desktop.catalog.instrument import Instrument, split_id
from kite_desktop.catalog.record import COMPACT, COMPACT_IN_CHAIN, FULL, Record, to_instrument
from kite_desktop.catalog.search import substrings
from kite_desktop.catalog.search.aliases import traded_index
from kite_desktop.catalog.search.near_misses import likely_instruments
from kite_desktop.catalog.search.ranking import rank
from kite_desktop.catalog.securities import security_key, symbols_of
from kite_desktop.catalog.store import Store

FILTERS = (*substrings.SEARCHABLE, "underlying")

_ON_EXCHANGE = "(exchange = ?2 OR ?2 = 'INDICES' AND segment = ?2)"
# Tokens are reused, and an index can share its exchange token with a share.
_LIKELIEST = "ORDER BY active DESC, segment IS 'INDICES', expiry_date DESC, number LIMIT 1"
_LISTED = "SELECT id, exchange, segment FROM instruments WHERE tradingsymbol COLLATE NOCASE"

_MOST_REMEMBERED = 4096

_Listed = tuple[str, str, str]


class Index:
    """One day's instruments, to look up and search.

    Records are new dicts, the caller's to change. Any method may raise CatalogDamaged.
    """

    def __init__(self, file: Path, clock: Clock, on_damage: Callable[[], None]) -> None:
        self.file = file
        self._clock = clock
        self._store = Store(file, on_damage)
        ((revision, size),) = self._store.rows("SELECT loaded_at, size FROM edition")
        self.revision: str = revision
        self.size: int = size
        self.loaded_at = datetime.fromisoformat(revision)
        self._found: dict[str, Instrument] = {}  # an account's few are asked for again and again

    def find(self, exchange: str, tradingsymbol: str) -> Instrument | None:
        """The instrument with this symbol, whatever its case. An index is also on INDICES."""
        id = f"{exchange}:{tradingsymbol}"
        if not (found := self._found.get(id)) and (record := self.record(id)):
            if len(self._found) >= _MOST_REMEMBERED:
                self._found.clear()
            found = self._found[id] = to_instrument(record)
        return found

    def record(self, id: str) -> Record | None:
        exchange, symbol = split_id(id)
        return self._one(f"tradingsymbol = ?1 COLLATE NOCASE AND {_ON_EXCHANGE}", symbol, exchange)

    def by_isin(self, isin: str) -> list[Record]:
        return self._store.select(
            "WHERE isin = ? COLLATE NOCASE AND isin != '' ORDER BY number", isin.strip()
        )

    def by_token(self, token: int) -> Record | None:
        return self._one("instrument_token = ?", token)

    def by_exchange_token(self, exchange: str, token: int) -> Record | None:
        return self._one(f"exchange_token = ?1 AND {_ON_EXCHANGE}", token, exchange.strip().upper())

    def quote_id(self, text: str) -> str | None:
        """The canonical id, where only one can be meant. A bare symbol is NSE's if NSE has it.

        A symbol with no series, an old series or a former name means the same security today.
        """
        exchange, symbol = split_id(text)
        listed: list[_Listed] = self._store.rows(f"{_LISTED} = ?", symbol)
        ids = _on(exchange or "NSE", listed)
        if not ids and (index := traded_index(symbol)):
            spot = spot_of(self._store, index.exchange, index.underlying, COMPACT)
            if spot and exchange in ("", "INDICES", index.exchange):
                return str(spot["id"])
        ids = ids or _on(exchange or "NSE", self._of_security(symbol))
        if not ids and not exchange:
            ids = {id for id, _, _ in listed}
        return ids.pop() if len(ids) == 1 else None

    def near_matches(self, text: str, limit: int = 3) -> list[str]:
        """Ids to suggest after a miss: the same security's if it is listed, or else the nearest."""
        exchange, symbol = split_id(text)
        ids = sorted(_on(exchange or "NSE", self._of_security(symbol)) - {f"{exchange}:{symbol}"})
        if not ids:
            numbers = likely_instruments(self._store, text, limit, self._clock.today())
            ids = [record["id"] for record in self._store.numbered(numbers, COMPACT)]
        return [id for id in dict.fromkeys(ids) if id != f"{exchange}:{symbol}"][:limit]

    def search(
        self, query: str, filter_on: str, start: int, limit: int, *, compact: bool = False
    ) -> tuple[list[Record], int]:
        """A page of the matches, by id and then token, and their total. Case doesn't matter.

        `underlying` takes a whole name, as `NIFTY` (on NFO) or `MCX:GOLD`; the rest, a substring.
        """
        if filter_on not in FILTERS:
            raise InvalidInput(f"filter_on must be one of {', '.join(FILTERS)}.")
        if filter_on == "underlying":
            numbers, total = self._of_underlying(query, start, limit)
        else:
            numbers, total = substrings.search(self._store, filter_on, query, start, limit)
        return self._store.numbered(numbers, COMPACT if compact else FULL), total

    def best_matches(
        self,
        query: str,
        limit: int = 5,
        exchange: str | None = None,
        instrument_type: str | None = None,
        *,
        compact: bool = False,
    ) -> list[Record]:
        """What a person who typed this most likely means, best first. No contract has expired.

        If even the first is a weak guess, each record has `guess`, which says why.
        """
        today = self._clock.today()
        numbers, doubt = rank(self._store, query, limit, exchange, instrument_type, today)
        records = self._store.numbered(numbers, COMPACT if compact else FULL)
        return [record | {"guess": doubt} for record in records] if doubt else records

    def option_chain(
        self,
        underlying: str,
        exchange: str | None,
        expiry: date | None,
        today: date,
        start: int,
        limit: int,
        *,
        compact: bool = False,
    ) -> Chain:
        """A page of one expiry's strikes, the nearest by default. Raises InvalidInput on a miss.

        Compact records here also have `strike` and `last_price`, the catalog's reference price.
        """
        fields = COMPACT_IN_CHAIN if compact else FULL
        page = slice(start, start + limit)
        return read_chain(self._store, underlying, exchange, expiry, today, page, fields)

    def _one(self, condition: str, *values: object) -> Record | None:
        return next(iter(self._store.select(f"WHERE {condition} {_LIKELIEST}", *values)), None)

    def _of_security(self, symbol: str) -> list[_Listed]:
        """Its listings in any series, under any symbol that it has had."""
        return [
            listed
            for each in symbols_of(symbol)
            for listed in self._store.rows(f"{_LISTED} BETWEEN ?1 AND ?1 || '-~'", each)
            if security_key(split_id(listed[0])[1]) == security_key(symbol)
        ]

    def _of_underlying(self, query: str, start: int, limit: int) -> tuple[list[int], int]:
        exchange, name = split_id(query)
        matches = "FROM instruments WHERE name = ? COLLATE NOCASE AND exchange = ?"
        values = (name, exchange or "NFO")
        numbers = self._store.column(
            f"SELECT number {matches} ORDER BY number LIMIT ? OFFSET ?", *values, limit, start
        )
        return numbers, sum(self._store.column(f"SELECT count(*) {matches}", *values))


def _on(exchange: str, listed: list[_Listed]) -> set[str]:
    return {id for id, on, segment in listed if exchange == on or exchange == segment == "INDICES"}
