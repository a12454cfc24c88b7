"""What to suggest when an id or an underlying is not found."""

from datetime import date

from kite_desktop.catalog.instrument import split_id
from kite_desktop.catalog.search import names
from kite_desktop.catalog.search.aliases import squash, words
from kite_desktop.catalog.search.names import Fit, Named
from kite_desktop.catalog.search.query import MOST_WORDS
from kite_desktop.catalog.search.ranking import LONGEST_QUERY, rank
from kite_desktop.catalog.search.typos import corrections, respellings
from kite_desktop.catalog.store import Store


def likely_instruments(store: Store, id: str, limit: int, today: date) -> list[int]:
    """Row numbers, from the exchange that was named if it has any."""
    exchange, symbol = split_id(id[:LONGEST_QUERY])
    typed = squash(symbol)
    # An id is meant to be whole, so INFI is likelier a slip for INFY than the start of INFIBEAM.
    named = _whole(store, [typed] if typed else [], exchange) or _whole(
        store, corrections(store, typed), exchange
    )
    ranked = rank(store, id, limit, None, None, today)
    found = [*named[:limit], *([] if named and ranked.doubt else ranked.numbers)]
    return found or rank(store, symbol, limit, None, None, today).numbers


def likely_underlyings(store: Store, text: str) -> list[Named]:
    name = words(text)[:MOST_WORDS]
    if not name:
        return []
    return names.underlyings(store, name, None) or [
        named
        for other in respellings(store, name)
        for named in names.underlyings(store, other, None)
    ]


def _whole(store: Store, spellings: list[str], exchange: str) -> list[int]:
    return [
        int(named.target)
        for word in spellings
        for named in names.find(store, "listings", [word], Fit.WHOLE, exchange or None, 1)
    ]
