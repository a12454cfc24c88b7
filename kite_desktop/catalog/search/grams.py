"""Counting the lines that hold each gram, which is a run of up to three characters."""

import sys
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, groupby
from operator import add, methodcaller

LONGEST = 3

# A contract without its strike and type. Any other cut would give the same counts, more slowly.
_stem = methodcaller("rstrip", "0123456789.cep")
_SMALLEST_FAMILY = 4


def count(lines: Iterable[str]) -> Counter[str]:
    """How many lines hold each gram.

    Neighbours that share a stem, as most rows do, have its grams counted once for them all.
    """
    tally: Counter[str] = Counter()
    loners: list[str] = []
    for stem, members in groupby(lines, _stem):
        family = list(members)
        if len(family) < _SMALLEST_FAMILY:
            loners += family
            continue
        cut = len(stem[: 1 - LONGEST])  # early enough for the grams that straddle the stem's end
        endings = Counter(chain.from_iterable([_of_ending(line[cut:]) for line in family]))
        tally.update({**endings, **dict.fromkeys(_of(stem), len(family))})
    tally.update(chain.from_iterable(map(_of, loners)))
    return tally


def recur(lines: Iterable[str], tally: Counter[str]) -> bool:
    """Whether any of the lines that were counted holds one of the longest grams twice."""
    places = sum(length - LONGEST + 1 for length in map(len, lines) if length >= LONGEST)
    return places > sum(rows for gram, rows in tally.items() if len(gram) == LONGEST)


def _of(text: str) -> set[str]:
    pairs = list(map(add, text, text[1:]))
    return {*text, *pairs, *map(add, pairs, text[2:])}


@lru_cache(maxsize=8192)
def _of_ending(text: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, _of(text)))
