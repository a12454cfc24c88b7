"""The words in instruments' names, for correcting a slip of the hand.

Looking up every word that is one slip away takes under a millisecond. A fuzzy-matching library
would cost the tray more than that to import (60 ms), and 5 MB to keep.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice, product
from string import ascii_lowercase

from kite_desktop.catalog.store import Store

_CORRECTED_LENGTHS = range(3, 25)
_MOST_UNKNOWN = 2
_MOST_RESPELLINGS = 5
_LONG_ENOUGH = 6  # letters; a shorter word is one slip from too many others: NALCO, NELCO


def build(database: sqlite3.Connection, words: Iterable[str]) -> None:
    """Save the vocabulary. `words` are distinct, the most prominent first."""
    database.execute("CREATE TABLE vocabulary (place INTEGER, word TEXT PRIMARY KEY) WITHOUT ROWID")
    database.executemany("INSERT INTO vocabulary VALUES (?, ?)", enumerate(words))


def respellings(store: Store, name: list[str]) -> Iterator[list[str]]:
    """The name with its unknown words corrected, and then corrected as if it were one word."""
    unknown = [word for word in name if word.isalpha() and not _begins_a_word(store, word)]
    if 0 < len(unknown) <= _MOST_UNKNOWN:
        choices = [corrections(store, word) if word in unknown else [word] for word in name]
        yield from map(list, islice(product(*choices), _MOST_RESPELLINGS))
    if len(name) > 1:
        yield from ([word] for word in corrections(store, "".join(name)))


def corrections(store: Store, word: str) -> list[str]:
    """Known words that are one slip from this one. People seldom get the first letter wrong."""
    if len(word) not in _CORRECTED_LENGTHS:
        return []
    return store.column(
        "SELECT word FROM vocabulary WHERE word IN (SELECT value FROM json_each(?))"
        " ORDER BY substr(word, 1, 1) != ?, place LIMIT ?",
        json.dumps(list(_slips(word))),
        word[0],
        _MOST_RESPELLINGS,
    )


def is_plain_slip(typed: list[str], meant: list[str], *, whole: bool) -> bool:
    """Whether a respelling is too close to be chance. `whole` if it is all of a name."""
    changed = ["".join(typed)] if whole else [word for word in typed if word not in meant]
    return typed[0][0] == meant[0][0] and all(len(word) >= _LONG_ENOUGH for word in changed)


def _slips(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail, rest = word[:at], word[at:], word[at + 1 :]
        yield head + rest
        yield head + rest[:1] + tail[:1] + rest[1:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + rest


def _begins_a_word(store: Store, start: str) -> bool:
    return bool(
        store.rows("SELECT 1 FROM vocabulary WHERE word BETWEEN ?1 AND ?1 || '~' LIMIT 1", start)
    )
