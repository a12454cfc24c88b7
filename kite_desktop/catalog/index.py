"""Questions about one edition of the catalog. Each is quick enough for the GUI thread."""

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
from kite_desktop.catalog.search.ranking import best_numbers, one_slip_away
from kite_desktop.catalog.store import Store

FILTERS = (*substrings.SEARCHABLE, "underlying")

_ON_EXCHANGE = "(exchange = ?2 OR ?2 = 'INDICES' AND segment = ?2)"
# Tokens are reused, and an index can share its exchange token with a share.
_LIKELIEST = "ORDER BY active DESC, segment IS 'INDICES', expiry_date DESC, number LIMIT 1"


class Index:
    """Records are new dicts, the caller's to change. Any method may raise CatalogDamaged."""

    def __init__(self, file: Path, clock: Clock, on_damage: Callable[[], None]) -> None:
        self.file = file
        self._clock = clock
        self._store = Store(file, on_damage)
        ((revision, size),) = self._store.rows("SELECT loaded_at, size FROM edition")
        self.revision: str = revision
        self.size: int = size
        self.loaded_at = datetime.fromisoformat(revision)

    def find(self, exchange: str, tradingsymbol: str) -> Instrument | None:
        """Exact, apart from case and outer spaces. An index is also on the exchange INDICES."""
        record = self.record(f"{exchange}:{tradingsymbol}")
        return to_instrument(record) if record else None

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
        """The canonical id, where only one can be meant. A bare symbol is NSE's if NSE has it."""
        exchange, symbol = split_id(text)
        listed: list[tuple[str, str, str]] = self._store.rows(
            "SELECT id, exchange, segment FROM instruments WHERE tradingsymbol = ? COLLATE NOCASE",
            symbol,
        )
        wanted = exchange or "NSE"
        ids = {id for id, on, segment in listed if wanted == on or wanted == segment == "INDICES"}
        if not ids and (index := traded_index(symbol)):
            spot = spot_of(self._store, index.exchange, index.underlying, COMPACT)
            if spot and exchange in ("", "INDICES", index.exchange):
                return str(spot["id"])
        if not ids and not exchange:
            ids = {id for id, _, _ in listed}
        return ids.pop() if len(ids) == 1 else None

    def near_matches(self, text: str, limit: int = 3) -> list[str]:
        """Ids to suggest after a miss, from the exchange that was named if it has any."""
        today = self._clock.today()
        numbers = [
            *one_slip_away(self._store, text, limit),
            *best_numbers(self._store, text, limit, None, None, today),
        ] or best_numbers(self._store, split_id(text)[1], limit, None, None, today)
        records = self._store.numbered(numbers, COMPACT)
        ids = dict.fromkeys(record["id"] for record in records)
        return [id for id in ids if split_id(id) != split_id(text)][:limit]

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
        """What a person who typed this most likely means, best first. No contract has expired."""
        numbers = best_numbers(
            self._store, query, limit, exchange, instrument_type, self._clock.today()
        )
        return self._store.numbered(numbers, COMPACT if compact else FULL)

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

    def _of_underlying(self, query: str, start: int, limit: int) -> tuple[list[int], int]:
        exchange, name = split_id(query)
        matches = "FROM instruments WHERE name = ? COLLATE NOCASE AND exchange = ?"
        values = (name, exchange or "NFO")
        numbers = self._store.column(
            f"SELECT number {matches} ORDER BY number LIMIT ? OFFSET ?", *values, limit, start
        )
        return numbers, sum(self._store.column(f"SELECT count(*) {matches}", *values))
