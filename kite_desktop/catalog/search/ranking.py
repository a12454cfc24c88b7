"""Ranking instruments by what a person most likely meant.

A query is read in several ways, the strictest first, and the first reading that finds anything is
the answer. Each yields row numbers lazily, so a later source runs only if there is room left.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, islice
from typing import Any, NamedTuple

from kite_desktop.catalog.instrument import split_id
from kite_desktop.catalog.search import abbreviations
from kite_desktop.catalog.search.aliases import DERIVATIVE_EXCHANGE, GENERIC_WORDS, words
from kite_desktop.catalog.search.query import MOST_WORDS, Phrase, read_phrase
from kite_desktop.catalog.search.sources import Reading, Sources
from kite_desktop.catalog.search.typos import is_plain_slip, respellings
from kite_desktop.catalog.securities import without_series
from kite_desktop.catalog.store import Store

LONGEST_QUERY = 100

_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_MOST_PARTS = 20


class Ranked(NamedTuple):
    """Row numbers, best first."""

    numbers: list[int]
    doubt: str | None = None  # why even the first is only a guess


def rank(
    store: Store, query: str, limit: int, exchange: str | None, kind: str | None, today: date
) -> Ranked:
    prefix, text = split_id(query[:LONGEST_QUERY])
    exchange = (exchange or prefix).strip().upper() or None
    kind = (kind or "").strip().upper() or None
    text, unread = _readable(text)
    if len(query.rstrip()) > LONGEST_QUERY:
        unread.append("…")
    for numbers, doubt in _readings(Sources(store, limit, exchange, kind, today.isoformat()), text):
        if best := _first_distinct(numbers, limit):
            return Ranked(best, _joined(doubt, _ignored(unread)))
    return Ranked([])


def _readings(sources: Sources, text: str) -> Iterator[Reading]:
    if not (typed := words(without_series(text))):
        return
    if _ISIN.fullmatch(text):
        yield Reading(sources.with_isin(text))
    yield Reading(sources.with_symbol(text, typed))
    yield Reading(sources.called(typed))
    phrase = read_phrase(text)
    meant = _Phrasing.of(sources, phrase)
    is_literal = phrase == Phrase(typed)
    if phrase.name and not is_literal:
        yield from meant.exactly()
    yield from sources.partly_called(typed)
    if phrase.name and not is_literal:
        yield from meant.partly()
    yield Reading(sources.with_symbol_starting(text), "This is only the start of a symbol.")
    if phrase.name:
        yield from meant.loosely()


@dataclass(frozen=True)
class _Phrasing:
    """The readings of a query once its terms have been told from its name."""

    sources: Sources
    phrase: Phrase

    @classmethod
    def of(cls, sources: Sources, phrase: Phrase) -> "_Phrasing":
        said = phrase.exchange
        if said and phrase.names_contract:
            said = DERIVATIVE_EXCHANGE.get(said, said)
        return cls(replace(sources, exchange=sources.exchange or said), phrase)

    def exactly(self) -> Iterator[Reading]:
        if self.phrase.names_contract:
            yield self.sources.contracts(self.phrase, exact_name=True)
        else:
            yield Reading(self.sources.called(self.phrase.name))

    def partly(self) -> Iterator[Reading]:
        if self.phrase.names_contract:
            yield self.sources.contracts(self.phrase, exact_name=False)
        else:
            yield from self.sources.partly_called(self.phrase.name)

    def loosely(self) -> Iterator[Reading]:
        yield self._abbreviated()
        if self.phrase.names_contract:
            yield from self._on_other_terms()
        yield from self._respelled()
        yield from self._in_part()
        if self.phrase.has_only_number:
            unnumbered = self._with(strike=None)
            yield from _doubted(unnumbered.exactly(), _ignored([f"{self.phrase.strike:.12g}"]))

    def _abbreviated(self) -> Reading:
        phrase, sources = self.phrase, self.sources
        if not sources.wants_listings or (phrase.names_contract and not phrase.has_only_number):
            return Reading([])
        name = phrase.name + ([f"{phrase.strike:.12g}"] if phrase.strike else [])
        return Reading(abbreviations.listings(sources.store, name, sources.exchange))

    def _on_other_terms(self) -> Iterator[Reading]:
        phrase = self.phrase
        no_strike = f"No such contract has the strike {phrase.strike or 0:.12g}."
        if phrase.strike:
            yield Reading(self.sources.contracts_near_strike(phrase), no_strike)
        if phrase.month or phrase.cycle:  # it has expired, or is not listed yet
            no_expiry = "No such contract has that expiry."
            undated = self._with(day=None, month=None, year=None, cycle=None)
            if not undated.phrase.names_contract:
                undated = undated._with(types=("FUT",))
            yield from _doubted(chain(undated.exactly(), undated.partly()), no_expiry)
            if phrase.strike:
                near = self.sources.contracts_near_strike(undated.phrase)
                yield Reading(near, f"{no_expiry} {no_strike}")

    def _respelled(self) -> Iterator[Reading]:
        typed = self.phrase.name
        others = list(respellings(self.sources.store, typed))
        for whole in (True, False):
            for name in others:
                meant = self._with(name=name)
                sure = is_plain_slip(typed, name, whole=whole)
                doubt = None if sure else f'"{" ".join(typed)}" was read as "{" ".join(name)}".'
                yield from _doubted(meant.exactly() if whole else meant.partly(), doubt)
                if not whole:
                    yield from _doubted([meant._abbreviated()], doubt)

    def _in_part(self) -> Iterator[Reading]:
        """The longest run of the name's words that is a whole name, or else that begins one."""
        name = self.phrase.name
        runs = [
            (start, start + length)
            for length in range(len(name) - 1, 0, -1)
            for start in range(len(name) - length + 1)
        ]
        for start, end in islice(runs, _MOST_PARTS):
            left_out = [word for word in name[:start] + name[end:] if word not in GENERIC_WORDS]
            meant = self._with(name=name[start:end])
            yield from _doubted(meant.exactly(), _ignored(left_out))
            if start == 0 and end > 1:
                yield from _doubted(meant.partly(), _ignored(left_out))
        if runs:
            yield from _doubted(self._with(name=name[:1]).partly(), _ignored(name[1:]))

    def _with(self, **changes: Any) -> "_Phrasing":
        return _Phrasing(self.sources, replace(self.phrase, **changes))


def _readable(text: str) -> tuple[str, list[str]]:
    """The text that search can read, and the words that it can't: too many, or another script."""
    parts = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split()
    foreign = [part for part in parts if not part.isascii() and not words(part)]
    parts = [part for part in parts if part not in foreign]
    return " ".join(parts[:MOST_WORDS]), [
        part.lower() for part in foreign + parts[MOST_WORDS:] if any(map(str.isalnum, part))
    ]


def _first_distinct(numbers: Iterable[int], limit: int) -> list[int]:
    best: dict[int, None] = {}
    for number in numbers:
        best[number] = None
        if len(best) >= limit:
            break
    return list(best)


def _doubted(readings: Iterable[Reading], doubt: str | None) -> Iterator[Reading]:
    return (Reading(numbers, _joined(doubt, own)) for numbers, own in readings)


def _ignored(unmatched: list[str]) -> str | None:
    return f'Nothing here matches "{" ".join(unmatched)}".' if unmatched else None


def _joined(*doubts: str | None) -> str | None:
    return " ".join(filter(None, doubts)) or None
