"""The places where search looks: symbols, names, initials and contracts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from kite_desktop.catalog.search import names
from kite_desktop.catalog.search.aliases import CASH_EXCHANGE
from kite_desktop.catalog.search.contracts import Contracts
from kite_desktop.catalog.search.names import Fit, Named
from kite_desktop.catalog.search.query import Phrase
from kite_desktop.catalog.store import Store

_FUTURES = Phrase(types=("FUT",))
_OPTIONS = Phrase(types=("CE", "PE"))
_INITIALS = range(3, 7)  # letters
_ENOUGH_FOR_TWO = 3  # rows that must hold two securities, as each is on two exchanges at most
_SEVERAL = "Several names fit."
_IS_SYMBOL = """(
    tradingsymbol = ?1 COLLATE NOCASE
    OR tradingsymbol COLLATE NOCASE BETWEEN ?1 || '-' AND ?1 || '-~'
        AND without_series(tradingsymbol) = ?1
)"""
_SYMBOL_STARTS = """number IN (
    SELECT number FROM instruments
    WHERE tradingsymbol COLLATE NOCASE BETWEEN ?1 AND ?1 || '~' LIMIT 1000
)"""


class Reading(NamedTuple):
    """What one way of reading a query finds: row numbers, best first."""

    numbers: Iterable[int]
    doubt: str | None = None  # why even the first is only a guess


@dataclass(frozen=True)
class Sources:
    """The catalog as one search sees it, through its filters. No contract has expired."""

    store: Store
    limit: int
    exchange: str | None
    kind: str | None
    today: str

    @property
    def wants_listings(self) -> bool:
        return self.kind in (None, "EQ") and self.exchange not in CASH_EXCHANGE

    def with_isin(self, isin: str) -> list[int]:
        return self._where("isin = ?1 COLLATE NOCASE AND isin != ''", isin)

    def with_symbol(self, symbol: str, name: list[str]) -> Iterator[int]:
        """The listings of a symbol, with its series or not, and then their namesakes."""
        if exact := self._where(_IS_SYMBOL, symbol):
            yield from exact
            if "&" in symbol:  # which words leave out, so that M&MFIN would tie with MMTC
                yield from self._where(f"{_SYMBOL_STARTS} AND expiry_date IS NULL", symbol)
            yield from self.called(name)

    def with_symbol_starting(self, start: str) -> list[int]:
        return self._where(_SYMBOL_STARTS, start)

    def called(self, name: list[str]) -> Iterator[int]:
        """What has this whole name, and if anything does, then what has it in part."""
        listings = self._listings(name, Fit.WHOLE)
        yield from _numbers(listings)
        # A share's futures can wait. A commodity's are all that there is of it: GOLD.
        underlyings = names.find(self.store, "underlyings", name, Fit.WHOLE, self.exchange)
        for named in underlyings:
            if not listings or named.exchange not in CASH_EXCHANGE:
                yield from self._of(named, _FUTURES)
        if listings or underlyings:
            yield from self._runners_up(name)

    def partly_called(self, name: list[str]) -> Iterator[Reading]:
        """Names that begin with these words, that hold them, or that have them as initials."""
        is_one_word = len(name) == 1
        if leading := self._listings(name, Fit.FIRST_WORD if is_one_word else Fit.START):
            yield Reading(chain(_numbers(leading), self._runners_up(name)), _unless_one(leading))
        holding = self._partly_named(name)
        if is_one_word:
            initialled = self._listings(name, Fit.INITIALS) if len(name[0]) in _INITIALS else []
            found = sorted(holding + initialled, key=_less_prominent)
            how = "only part of a name" if found and found[0] in holding else "read as initials"
            yield Reading(_numbers(found), f'"{name[0]}" is {how}.')
        else:
            yield Reading(_numbers(holding), _unless_one(holding))
        underlyings = names.underlyings(self.store, name, self.exchange)
        yield Reading(self._contracts_of(underlyings), _unless_one(underlyings))

    def contracts(self, phrase: Phrase, *, exact_name: bool) -> Reading:
        """The contracts on a phrase's terms, by the whole name of their underlying or a part."""
        underlyings = names.find(self.store, "underlyings", phrase.name, Fit.WHOLE, self.exchange)
        doubt = None
        if not exact_name:
            if underlyings:  # a request for NIFTY's calls is not one for NIFTYNXT50's
                return Reading([])
            underlyings = names.underlyings(self.store, phrase.name, self.exchange)
            doubt = _unless_one(underlyings)
        if not phrase.strike and phrase.types not in ((), ("FUT",)):
            doubt = "No strike was given."
        choices = [phrase]
        if not phrase.types and not phrase.strike:
            choices = [replace(phrase, types=each.types) for each in (_FUTURES, _OPTIONS)]
        return Reading(
            (n for named in underlyings for terms in choices for n in self._of(named, terms)), doubt
        )

    def contracts_near_strike(self, phrase: Phrase) -> Iterator[int]:
        exact = names.find(self.store, "underlyings", phrase.name, Fit.WHOLE, self.exchange)
        for named in exact or names.underlyings(self.store, phrase.name, self.exchange):
            for strike in self._contracts(named).strikes_around(phrase.strike or 0):
                yield from self._of(named, replace(phrase, strike=strike))

    def _partly_named(self, name: list[str]) -> list[Named]:
        found = self._listings(name, Fit.START) + self._listings(name, Fit.WORDS)
        return sorted(found, key=_less_prominent)

    def _runners_up(self, name: list[str]) -> Iterator[int]:
        yield from _numbers(self._partly_named(name))
        yield from self._contracts_of(names.underlyings(self.store, name, self.exchange))

    def _listings(self, name: list[str], fit: Fit) -> list[Named]:
        if not self.wants_listings:
            return []
        limit = max(self.limit, _ENOUGH_FOR_TWO)
        return names.find(self.store, "listings", name, fit, self.exchange, limit)

    def _contracts_of(self, underlyings: list[Named]) -> Iterator[int]:
        # With no strike to go by, options are noise unless a filter asks for them.
        for terms in (_FUTURES, _OPTIONS) if self.kind or self.exchange else (_FUTURES,):
            for named in underlyings:
                yield from self._of(named, terms)

    def _of(self, underlying: Named, terms: Phrase) -> list[int]:
        return self._contracts(underlying).on_terms(terms, self.kind, self.limit)

    def _contracts(self, underlying: Named) -> Contracts:
        return Contracts(self.store, underlying.exchange, str(underlying.target), self.today)

    def _where(self, condition: str, value: str) -> list[int]:
        return self.store.column(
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


def _numbers(listings: Iterable[Named]) -> Iterator[int]:
    return (int(named.target) for named in listings)


def _less_prominent(named: Named) -> bool:
    return not named.is_prominent


def _unless_one(found: list[Named]) -> str | None:
    return _SEVERAL if len({named.security for named in found}) > 1 else None
