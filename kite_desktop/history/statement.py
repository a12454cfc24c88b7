"""What one of Console's downloads said, with no name or PAN, and the form in which it is stored.

The fields of the four kinds of row are the stored format. Changing them needs a migration in
`imports.py`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, time
from decimal import Decimal
from functools import partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple, Self, TypeVar

import orjson

from kite_desktop.finance.rupees import grouped

R = TypeVar("R", bound=tuple[Any, ...])

Kind = Literal["tradebook", "tax_pnl", "holdings"]
Segment = Literal["shares", "funds", "fno", "currency", "commodity"]
Topic = Segment | Literal["dividends"]
# `other` is debt, gold and the like, and buybacks: gains on which no tax is estimated.
GainClass = Literal["intraday", "short_term", "long_term", "other", "fno", "currency", "commodity"]

ID_WIDTH = 10  # shorter ids get leading zeros, so that they sort as numbers do

KIND_NAMES: dict[Kind, str] = {
    "tradebook": "Tradebook",
    "tax_pnl": "Tax P&L",
    "holdings": "Holdings statement",
}
_ROW_NAMES: dict[Kind, str] = {"tradebook": "fill", "tax_pnl": "exit", "holdings": "holding"}
SEGMENT_NAMES: dict[Topic, str] = {
    "shares": "Equity",
    "funds": "Mutual funds",
    "fno": "F&O",
    "currency": "Currency",
    "commodity": "Commodity",
    "dividends": "Dividends",
}


class Fill(NamedTuple):
    """A row of a tradebook, or of our own record. An unknown text is blank."""

    day: date
    time: time
    segment: Segment
    symbol: str
    isin: str
    exchange: str
    series: str
    is_buy: bool
    quantity: Decimal
    price: Decimal
    trade_id: str
    order_id: str


class Exit(NamedTuple):
    """A sale that Console has matched to its purchase. Profits are before charges."""

    day: date
    entry_day: date
    segment: Segment
    gain_class: GainClass
    symbol: str
    isin: str
    quantity: Decimal
    buy_value: Decimal
    sell_value: Decimal
    profit: Decimal
    taxable_profit: Decimal
    charges: Decimal | None  # with STT. Older downloads give none
    stt: Decimal | None


class Payment(NamedTuple):
    """A dividend, or a debit such as a DP charge, which has no symbol."""

    day: date
    segment: Segment
    symbol: str
    isin: str
    amount: Decimal


class StatedHolding(NamedTuple):
    segment: Segment
    symbol: str
    isin: str
    category: str  # a share's sector, or a fund's type
    quantity: Decimal  # all of it, with what is pledged
    pledged: Decimal
    long_term: Decimal | None
    average_price: Decimal | None
    close_price: Decimal | None


@dataclass(frozen=True)
class Heading:
    """What a download is, and the days that it speaks for."""

    kind: Kind
    client_id: str | None
    first_day: date
    last_day: date
    topics: tuple[Topic, ...]
    rows: int
    remarks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        segments = ", ".join(SEGMENT_NAMES[topic] for topic in self.topics)
        return KIND_NAMES[self.kind] + (f" ({segments})" if self.kind == "tradebook" else "")

    @property
    def days(self) -> str:
        first, last = self.first_day, self.last_day
        return f"on {last}" if first == last else f"{first} to {last}"

    @property
    def size(self) -> str:
        return f"{grouped(self.rows)} {_ROW_NAMES[self.kind]}{'s' * (self.rows != 1)}"

    def __str__(self) -> str:
        return f"{self.name}, {self.size}, {self.days}"

    def encode(self) -> str:
        return orjson.dumps(asdict(self)).decode()

    @classmethod
    def decode(cls, text: str) -> Self:
        fields = orjson.loads(text)
        fields |= {name: date.fromisoformat(fields[name]) for name in ("first_day", "last_day")}
        return cls(**fields | {name: tuple(fields[name]) for name in ("topics", "remarks")})


@dataclass(frozen=True)
class Statement:
    heading: Heading
    fills: Sequence[Fill] = ()
    exits: Sequence[Exit] = ()
    dividends: Sequence[Payment] = ()
    debits: Sequence[Payment] = ()
    holdings: Sequence[StatedHolding] = ()
    charges: dict[Segment, Decimal] = field(default_factory=dict)  # for all of its days

    def encode_body(self) -> bytes:
        """One line of JSON, with each table stored as its named columns."""
        body: dict[str, Any] = {"charges": self.charges}
        for name, row in _TABLES.items():
            if rows := getattr(self, name):
                body[name] = dict(zip(row._fields, zip(*rows, strict=True), strict=True))
        return orjson.dumps(body, default=str)

    @classmethod
    def decode(cls, heading: Heading, body: bytes) -> Self:
        stored = orjson.loads(body)
        charges = {segment: Decimal(amount) for segment, amount in stored.pop("charges").items()}
        tables = {name: _rows(_TABLES[name], columns) for name, columns in stored.items()}
        return cls(heading, charges=charges, **tables)


_TABLES: dict[str, Any] = {
    "fills": Fill,
    "exits": Exit,
    "dividends": Payment,
    "debits": Payment,
    "holdings": StatedHolding,
}
_FROM_TEXT: dict[object, Callable[[str], object]] = {
    date: date.fromisoformat,
    time: time.fromisoformat,
    Decimal: Decimal,
    Decimal | None: lambda text: text and Decimal(text),
}


def _rows(row: Any, columns: dict[str, list[Any]]) -> list[Any]:
    typed = [
        map(_FROM_TEXT[kind], columns[name]) if kind in _FROM_TEXT else columns[name]
        for name, kind in row.__annotations__.items()
    ]
    return as_rows(row, typed)


def days_traded(fills: Iterable[Fill]) -> set[tuple[date, Segment]]:
    return set(map(attrgetter("day", "segment"), fills))


def as_rows(row: type[R], columns: Iterable[Iterable[object]]) -> list[R]:
    """Twice as quick as calling `row`, which matters for a lifetime's fills."""
    return list(map(partial(tuple.__new__, row), zip(*columns, strict=True)))
