"""Ranking instruments by what a person most likely meant.

Each source below yields row numbers, best first, and runs only if those before it left room.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from kite_desktop.catalog.instrument import split_id
from kite_desktop.catalog.search import names
from kite_desktop.catalog.search.aliases import (
    CASH_EXCHANGE,
    DERIVATIVE_EXCHANGE,
    squash,
    words,
)
from kite_desktop.catalog.search.names import Fit, Named
from kite_desktop.catalog.search.query import MOST_WORDS, Phrase, read_phrase
from kite_desktop.catalog.search.typos import corrections, respellings
from kite_desktop.catalog.store import Store

_LONGEST_QUERY = 100
_UNDERLYINGS = 8
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_CONTRACT_TYPES = ("FUT", "CE", "PE")
_FUTURES = Phrase(types=("FUT",))
_OPTIONS = Phrase(types=("CE", "PE"))
_SYMBOL_STARTS = """number IN (
    SELECT number FROM instruments
    WHERE tradingsymbol COLLATE NOCASE BETWEEN ?1 AND ?1 || '~' LIMIT 1000
)"""


def best_numbers(
    store: Store, query: str, limit: int, exchange: str | None, kind: str | None, today: date
) -> list[int]:
    prefix, text = split_id(query[:_LONGEST_QUERY])
    exchange = (exchange or prefix).strip().upper() or None
    kind = (kind or "").strip().upper() or None
    ranking = _Ranking(store, limit, exchange, kind, today.isoformat())
    best: dict[int, None] = {}
    for number in ranking.candidates(text):
        best[number] = None
        if len(best) >= limit:
            break
    return list(best)


def one_slip_away(store: Store, query: str, limit: int) -> list[int]:
    """Listings whose whole symbol or name is this, or would be but for a slip: INFI for INFY."""
    exchange, text = split_id(query[:_LONGEST_QUERY])
    typed = squash(text)
    return [
        int(named.target)
        for word in ([typed, *corrections(store, typed)] if typed else ())
        for named in names.find(store, "listings", [word], Fit.WHOLE, exchange or None, 1)
    ][:limit]


def likely_underlyings(store: Store, text: str) -> list[Named]:
    name = words(text)[:MOST_WORDS]
    if not name:
        return []
    return _underlyings(store, name, None) or [
        named for other in respellings(store, name) for named in _underlyings(store, other, None)
    ]


@dataclass(frozen=True)
class _Ranking:
    store: Store
    limit: int
    exchange: str | None
    kind: str | None
    today: str

    def candidates(self, text: str) -> Iterator[int]:
        """The first of these readings that finds anything is the one that was meant."""
        for reading in self._readings(text):
            if (first := next(reading, None)) is not None:
                yield first
                yield from reading
                return

    def _readings(self, text: str) -> Iterator[Iterator[int]]:
        if not (typed := words(text)[:MOST_WORDS]):
            return
        if _ISIN.fullmatch(text):
            yield self._where("isin = ?1 COLLATE NOCASE AND isin != ''", text)
        yield self._literal(text, typed)
        phrase = read_phrase(text)
        if not phrase.name:
            return
        yield self._phrased(phrase)
        yield self._where(_SYMBOL_STARTS, text)
        yield self._respelled(phrase)
        if phrase.strike:
            yield self._contracts(phrase, nearest_strike=True)
        if phrase.month:  # it has expired, or is not listed yet
            undated = replace(phrase, day=None, month=None, year=None)
            yield self._contracts(undated)
            yield self._contracts(undated, nearest_strike=bool(phrase.strike))
        if len(phrase.name) > 1:  # the feed shortens long names: RELIANCE INFRASTRUCTU
            yield self._phrased(replace(phrase, name=[word[:3] for word in phrase.name]))
            yield self._phrased(replace(phrase, name=phrase.name[:-1]))

    def _literal(self, text: str, typed: list[str]) -> Iterator[int]:
        yield from self._where("tradingsymbol = ?1 COLLATE NOCASE", text)
        if "&" in text:  # which words leave out, so that M&MFIN would tie with MMTC
            yield from self._where(f"{_SYMBOL_STARTS} AND expiry_date IS NULL", text)
        yield from self._named(typed)

    def _respelled(self, phrase: Phrase) -> Iterator[int]:
        for name in respellings(self.store, phrase.name):
            yield from self._phrased(replace(phrase, name=name))

    def _phrased(self, phrase: Phrase) -> Iterator[int]:
        if phrase.names_contract:
            return self._contracts(phrase)
        return replace(self, exchange=self.exchange or phrase.exchange)._named(phrase.name)

    def _named(self, name: list[str]) -> Iterator[int]:
        """Listings before contracts, unless a contract is all that has this very name: GOLD."""
        exact = self._listings(name, Fit.WHOLE)
        yield from (int(named.target) for named in exact)
        if not exact:
            for named in self._underlyings(name, Fit.WHOLE):
                yield from self._of(named, _FUTURES)
        partial = self._listings(name, Fit.START) + self._listings(name, Fit.WORDS)
        partial.sort(key=lambda named: not named.has_derivatives)
        yield from (int(named.target) for named in partial)
        underlyings = _underlyings(self.store, name, self.exchange)
        # With no strike to go by, options are noise unless a filter asks for them.
        for terms in (_FUTURES, _OPTIONS) if self.kind or self.exchange else (_FUTURES,):
            for named in underlyings:
                yield from self._of(named, terms)

    def _listings(self, name: list[str], fit: Fit) -> list[Named]:
        if self.kind not in (None, "EQ") or self.exchange in CASH_EXCHANGE:
            return []
        return names.find(self.store, "listings", name, fit, self.exchange, self.limit)

    def _underlyings(self, name: list[str], fit: Fit) -> list[Named]:
        return names.find(self.store, "underlyings", name, fit, self.exchange, _UNDERLYINGS)

    def _contracts(self, phrase: Phrase, *, nearest_strike: bool = False) -> Iterator[int]:
        exchange = self.exchange or DERIVATIVE_EXCHANGE.get(phrase.exchange or "", phrase.exchange)
        # A request for NIFTY's calls is not one for NIFTYNXT50's.
        underlyings = replace(self, exchange=exchange)._underlyings(phrase.name, Fit.WHOLE)
        for named in underlyings or _underlyings(self.store, phrase.name, exchange):
            if nearest_strike:
                for strike in self._strikes_around(named, phrase.strike or 0):
                    yield from self._of(named, replace(phrase, strike=strike))
            elif phrase.types or phrase.strike:
                yield from self._of(named, phrase)
            else:
                yield from self._of(named, replace(phrase, types=("FUT",)))
                yield from self._of(named, replace(phrase, types=("CE", "PE")))

    def _strikes_around(self, underlying: Named, strike: float) -> list[float]:
        listed = "FROM contracts WHERE exchange = ?1 AND name = ?2 AND +expiry >= ?3"
        return self.store.column(
            f"SELECT * FROM (SELECT min(strike) AS near {listed} AND strike > ?4"
            f" UNION SELECT max(strike) {listed} AND strike < ?4)"
            " WHERE near > 0 ORDER BY abs(near - ?4)",
            underlying.exchange,
            underlying.target,
            self.today,
            strike,
        )

    def _of(self, underlying: Named, terms: Phrase) -> list[int]:
        """Its contracts on these terms, the nearest expiry first."""
        types = [kind for kind in terms.types or _CONTRACT_TYPES if self.kind in (None, kind)]
        if not types:
            return []
        strike = 0 if types == ["FUT"] and not terms.strike else terms.strike
        month = f"{terms.month:02}" if terms.month else "??"
        patterns = [f"{terms.year or '????'}-{month}-" + (f"{terms.day:02}" if terms.day else "??")]
        if terms.day and not terms.year:
            patterns.append(f"20{terms.day:02}-{month}-??")
        source = "contracts WHERE ?6 IS NULL"
        if strike is not None:
            source = "contracts INDEXED BY by_strike WHERE strike = ?6"
        for pattern in patterns:
            if numbers := self.store.column(
                f"SELECT number FROM {source} AND exchange = ?1 AND name = ?2 AND expiry >= ?3"
                " AND +expiry GLOB ?4 AND instr(?5, type) ORDER BY expiry, strike, type LIMIT ?7",
                underlying.exchange,
                underlying.target,
                self.today,
                pattern,
                " ".join(types),
                strike,
                self.limit,
            ):
                return numbers
        return []

    def _where(self, condition: str, value: str) -> Iterator[int]:
        yield from self.store.column(
            f"SELECT number FROM instruments WHERE {condition}"
            " AND (?2 IS NULL OR exchange = ?2 OR ?2 = 'INDICES' AND segment = ?2)"
            " AND (?3 IS NULL OR instrument_type = ?3) AND coalesce(expiry_date >= ?4, 1)"
            " ORDER BY active DESC, exchange NOT IN ('NSE', 'NFO', 'MCX', 'CDS'), expiry_date,"
            " number LIMIT ?5",
            value,
            self.exchange,
            self.kind,
            self.today,
            self.limit,
        )


def _underlyings(store: Store, name: Sequence[str], exchange: str | None) -> list[Named]:
    found = (
        named
        for fit in Fit
        for named in names.find(store, "underlyings", name, fit, exchange, _UNDERLYINGS)
    )
    return list(dict.fromkeys(found))[:_UNDERLYINGS]
