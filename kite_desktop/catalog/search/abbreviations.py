"""Matching a company's full name to the feed's, which is shortened to fit 25 characters.

"Gujarat Narmada Valley Fertilizers and Chemicals" is listed as GUJ NAR VAL FER & CHEM L.
"""

from kite_desktop.catalog.search import names
from kite_desktop.catalog.search.aliases import GENERIC_WORDS, telling_words
from kite_desktop.catalog.search.names import Fit
from kite_desktop.catalog.store import Store

_CANDIDATES = 80
_CUT_OFF_FROM = 22  # characters; a name this long may have lost its last words


def listings(store: Store, typed: list[str], exchange: str | None) -> list[int]:
    """The numbers of the listings whose names shorten this one, the closest first."""
    if len(typed) < 2:
        return []
    starts = [typed[0][:3], typed[1][:1]]
    found = names.find(store, "listings", starts, Fit.WORDS, exchange, _CANDIDATES)
    numbers = [int(named.target) for named in found]
    records = store.numbered(numbers, ("name", "active"))
    shared = {
        number: _shared_letters(typed, record["name"] or "")
        for number, record in zip(numbers, records, strict=True)
    }
    return sorted(filter(shared.get, shared), key=lambda number: -shared[number])


def _shared_letters(typed: list[str], name: str) -> int:
    """How many letters the two have in common, or 0 if a typed word is not accounted for."""
    listed, letters, matched = telling_words(name), 0, 0
    for word in typed:
        at = next((at for at, short in enumerate(listed) if _is_same_word(word, short)), None)
        if at is not None and (matched or at == 0):
            letters += min(len(word), len(listed[at]))
            matched += 1
            listed = listed[at + 1 :]
        elif word not in GENERIC_WORDS and (listed or len(name) < _CUT_OFF_FROM):
            return 0
    return letters if matched > 1 else 0


def _is_same_word(word: str, short: str) -> bool:
    """Whether one begins the other, or the feed has left letters out: MNGT for "management"."""
    if word.isdigit() or short.isdigit():
        return word == short
    if short.startswith(word) or word.startswith(short):
        return True
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)
