"""Reading what a person typed, such as "nifty 26 may 24000 ce", as a name and contract terms."""

import re
from dataclasses import dataclass, field

from kite_desktop.catalog.search.aliases import words

MOST_WORDS = 12

_EXCHANGES = ("nse", "bse", "nfo", "bfo", "mcx", "cds", "bcd", "nco")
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
_FILLER = frozenset(
    ("and", "the", "of", "ltd", "limited", "share", "shares", "stock", "index", "expiry", "strike")
)
_TOKEN = re.compile(r"\d+(?:\.\d+)?|(?<=\d)[a-z]{3}(?=fut)|[a-z]+", re.ASCII)
_NUMBER_DRESSING = re.compile(r"(?<=\d)(,(?=\d)|(st|nd|rd|th)\b)")  # 26,000 and 19th
_MONTH_CODES = dict(zip("123456789ond", _MONTH_NAMES.split(), strict=True))
_WEEKLY_SYMBOL = re.compile(r"([a-z]+)(\d\d)([1-9ond])(\d\d)(\d{4,}[cp]e)")


@dataclass
class Phrase:
    name: list[str] = field(default_factory=list)
    exchange: str | None = None
    types: tuple[str, ...] = ()
    month: int | None = None
    day: int | None = None  # or a year, as in a symbol: 26 MAY
    year: int | None = None
    strike: float | None = None

    @property
    def names_contract(self) -> bool:
        return bool(self.types or self.month or self.strike)


def read_phrase(text: str) -> Phrase:
    """The first word is always part of the name: there are shares called MCX and FUTURE."""
    phrase = Phrase()
    text = text.lower()
    if weekly := _WEEKLY_SYMBOL.fullmatch(text):
        name, year, month, day, rest = weekly.groups()
        text = f"{name} {day} {_MONTH_CODES[month]} {year} {rest}"
    parts = _NUMBER_DRESSING.sub("", text).split()[:MOST_WORDS]
    if len(parts) > 1 and parts[0] in _EXCHANGES and parts[1].isalpha() and parts[1] not in _TYPES:
        phrase.exchange = parts.pop(0).upper()
    tokens = [token for token in _TOKEN.findall(" ".join(parts)) if token not in _FILLER]
    phrase.name = words(" ".join(tokens[:1]))
    numbers: list[str] = []
    for token in tokens[1:MOST_WORDS]:
        if token in _TYPES:
            phrase.types = min(phrase.types or _TYPES[token], _TYPES[token], key=len)
        elif token in _MONTHS:
            phrase.month = _MONTHS[token]
            if numbers and _is_day(numbers[-1]):
                phrase.day = int(numbers.pop())
        elif token in _EXCHANGES:
            phrase.exchange = token.upper()
        elif token[0].isdigit():
            numbers.append(token)
        else:
            phrase.name += [*words(" ".join(numbers)), token]
            numbers.clear()
    _place_numbers(phrase, numbers)
    return phrase


def _place_numbers(phrase: Phrase, numbers: list[str]) -> None:
    """The last is the strike. Earlier ones date the expiry or end the name, as in "nifty 50"."""
    ends_in_day = numbers and phrase.month and not phrase.types and _is_day(numbers[-1])
    if numbers and phrase.types != ("FUT",) and not ends_in_day:
        phrase.strike = float(numbers.pop())
    for number in numbers:
        if phrase.month and phrase.day is None and _is_day(number):
            phrase.day = int(number)
        elif phrase.month and re.fullmatch(r"(20)?[23]\d", number):
            phrase.year = 2000 + int(number[-2:])
        else:
            phrase.name += words(number)


def _is_day(number: str) -> bool:
    return number.isdigit() and 1 <= int(number) <= 31
