"""Reading what a person typed, such as "nifty 26 may 24000 ce", as a name and contract terms."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from kite_desktop.catalog.search.aliases import LINKING_WORDS, words

MOST_WORDS = 12


class Cycle(NamedTuple):
    """An expiry that is named by its place among those still to come, as in "next month"."""

    monthly: bool  # or else weekly
    place: int


_EXCHANGES = {
    **{name: name.upper() for name in ("nse", "bse", "nfo", "bfo", "mcx", "cds", "bcd", "nco")},
    "ns": "NSE",  # as in INFY.NS
    "bo": "BSE",
}
_TYPES = {
    **dict.fromkeys(("ce", "call", "calls"), ("CE",)),
    **dict.fromkeys(("pe", "put", "puts"), ("PE",)),
    **dict.fromkeys(("opt", "option", "options"), ("CE", "PE")),
    **dict.fromkeys(("fut", "futs", "future", "futures"), ("FUT",)),
}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_PLACES = {"this": 0, "current": 0, "near": 0, "next": 1, "far": 2}
_CYCLE = re.compile(rf"\b(?:({'|'.join(_PLACES)}) (week|month)(?:ly|'?s)?|(week|month)ly)\b")
# Words that say nothing of which instrument is meant. Any other word has to be accounted for.
_FILLER = LINKING_WORDS | {
    *("share", "shares", "stock", "stocks", "equity", "eq", "contract", "expiry", "strike"),
    *("price", "rate", "quote", "ltp", "chart", "live", "today", "buy", "sell", "on", "for"),
}
_TOKEN = re.compile(r"\d+(?:\.\d+)?|(?<=\d)[a-z]{3}(?=fut)|[a-z]+", re.ASCII)
_DRESSING = re.compile(r"(?<=\d)(,(?=\d)|(st|nd|rd|th)\b)|'(?=s\b)")  # 26,000, 19th and Divi's
_THOUSANDS = re.compile(r"\b(\d+(?:\.\d+)?)k\b", re.ASCII)
_MONTH_CODES = dict(zip("123456789ond", _MONTH_NAMES.split(), strict=True))
_WEEKLY_SYMBOL = re.compile(r"([a-z]+)(\d\d)([1-9ond])(\d\d)(\d{4,}[cp]e)")


@dataclass
class Phrase:
    """A query's parts. A word that is no term, or contradicts an earlier one, is in the name."""

    name: list[str] = field(default_factory=list)
    exchange: str | None = None
    types: tuple[str, ...] = ()
    month: int | None = None
    day: int | None = None  # or a year, as in a symbol: 26 MAY
    year: int | None = None
    cycle: Cycle | None = None
    strike: float | None = None

    @property
    def names_contract(self) -> bool:
        return bool(self.types or self.month or self.cycle or self.strike)

    @property
    def has_only_number(self) -> bool:
        """Whether the strike is the only term, and so may be the name's: "nifty smallcap 250"."""
        return bool(self.strike) and not (self.types or self.month or self.cycle)


def read_phrase(text: str) -> Phrase:
    """A query's name and terms, in any order. With no other name, the first word is one: MCX."""
    text = _in_plain_words(text.lower())
    cycle = None
    if said := _CYCLE.search(text):
        cycle = Cycle("month" in said.groups(), _PLACES.get(said[1], 0))
        text = text.replace(said[0], " ", 1)
    tokens = [token for token in _TOKEN.findall(text) if token not in _FILLER]
    means_index = "index" in tokens
    tokens = [token for token in tokens if token != "index"]
    phrase = _read(Phrase(cycle=cycle), tokens)
    if not any(map(str.isalpha, phrase.name)):
        phrase = _read(Phrase(words(" ".join(tokens[:1])), cycle=cycle), tokens[1:])
    if means_index and not phrase.names_contract:
        phrase.exchange = "INDICES"
    return phrase


def _in_plain_words(text: str) -> str:
    if weekly := _WEEKLY_SYMBOL.fullmatch(text):
        name, year, month, day, rest = weekly.groups()
        return f"{name} {day} {_MONTH_CODES[month]} {year} {rest}"
    return _THOUSANDS.sub(lambda k: f"{float(k[1]) * 1000:.0f}", _DRESSING.sub("", text))


def _read(phrase: Phrase, tokens: list[str]) -> Phrase:
    numbers: list[str] = []
    loose = 0  # how many of the last numbers no term has followed; a word makes them a name's
    for token in tokens:
        if token[0].isdigit():
            numbers.append(token)
            loose += 1
            continue
        if token in _TYPES and (types := _narrowed(phrase.types, _TYPES[token])):
            phrase.types = types
        elif token in _MONTHS and not phrase.month:
            phrase.month = _MONTHS[token]
            if loose and _is_day(numbers[-1]):
                phrase.day = int(numbers.pop())
        elif token in _EXCHANGES and phrase.exchange in (None, _EXCHANGES[token]):
            phrase.exchange = _EXCHANGES[token]
        else:
            kept = len(numbers) - loose
            phrase.name += [*words(" ".join(numbers[kept:])), token]
            del numbers[kept:]
        loose = 0
    _place_numbers(phrase, numbers)
    return phrase


def _narrowed(types: tuple[str, ...], by: tuple[str, ...]) -> tuple[str, ...]:
    """What both allow: "call option" is a call, and "call future" is nothing."""
    return tuple(each for each in by if each in (types or by))


def _place_numbers(phrase: Phrase, numbers: list[str]) -> None:
    """The last is the strike. Earlier ones date the expiry or end the name, as in "nifty 50"."""
    if numbers and phrase.types != ("FUT",):
        only_dates = phrase.month and (_is_day(numbers[-1]) or _is_year(numbers[-1]))
        if len(numbers) > 1 and only_dates and float(numbers[0]) > float(numbers[-1]):
            phrase.strike = float(numbers.pop(0))  # 24000 ce may 19
        elif phrase.types or not only_dates:
            phrase.strike = float(numbers.pop())
    for number in numbers:
        if phrase.month and phrase.day is None and _is_day(number):
            phrase.day = int(number)
        elif phrase.month and phrase.year is None and _is_year(number):
            phrase.year = 2000 + int(number[-2:])
        else:
            phrase.name += words(number)


def _is_day(number: str) -> bool:
    return number.isdigit() and 1 <= int(number) <= 31


def _is_year(number: str) -> bool:
    return bool(re.fullmatch(r"(20)?[23]\d", number))
