"""Parsing Kite's rows, so that a bad one spoils only itself.

Only a failed validation is blamed on Kite. Any other exception here is a bug of ours.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, SkipValidation, ValidationError

from kite_desktop.broker.timestamps import parse_timestamp
from kite_desktop.finance.rupees import exact

Row = dict[str, Any]

_ABSURD = Decimal(10**18)

log = logging.getLogger(__name__)


def _amount(value: object) -> Decimal | None:
    try:
        amount = exact(str(value))
    except InvalidOperation:
        return None
    return amount if amount.is_finite() and abs(amount) < _ABSURD else None


def as_price(value: object) -> Decimal | None:
    """A price on the tick. Kite writes 0 for none, and floats with noise past four decimals."""
    amount = _amount(value)
    return (round(amount, 4) or None) if amount else None


# Each is None where Kite's value is absent or is no number. Only an Amount can be 0.
Amount = Annotated[Decimal | None, PlainValidator(_amount)]
Price = Annotated[Decimal | None, PlainValidator(as_price)]
AveragePrice = Annotated[Decimal | None, PlainValidator(lambda value: _amount(value) or None)]
Timestamp = Annotated[datetime | None, PlainValidator(parse_timestamp)]


class Frozen(BaseModel):
    """An object in one of Kite's replies. Fields that we don't name are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)


class KiteRow(Frozen):
    """A row of one of Kite's lists. A null counts as an absent field."""

    raw: SkipValidation[Row] = Field(repr=False)  # for the tools that pass rows through

    @classmethod
    def parse(cls, row: Row) -> Self | None:
        """None if it lacks what every such row must have."""
        try:
            return cls.model_validate({**without_nulls(row), "raw": row})
        except ValidationError as error:
            fields = {".".join(map(str, it["loc"])) for it in error.errors(include_input=False)}
            log.warning("A %s row could not be read: %s", cls.__name__, ", ".join(sorted(fields)))
            return None


class InstrumentRow(KiteRow):
    """A row that is about one instrument."""

    exchange: str
    tradingsymbol: str

    @property
    def instrument_id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"


R = TypeVar("R", bound=KiteRow)


@dataclass(frozen=True)
class Listing(Generic[R]):
    """One of Kite's lists. Iterating gives the rows that could be read."""

    rows: tuple[R, ...] = ()
    unreadable: tuple[Row, ...] = ()
    is_null: bool = False  # it may be shown as empty, but it proves nothing absent
    _indexes: dict[str, dict[object, list[int]]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @classmethod
    def of(cls, model: type[R], rows: Iterable[Row]) -> "Listing[R]":
        return cls.from_parsed([(model.parse(row), row) for row in rows])

    @classmethod
    def from_parsed(
        cls, parsed: Sequence[tuple[R | None, Row]], *, is_null: bool = False
    ) -> "Listing[R]":
        return cls(
            tuple(each for each, _ in parsed if each),
            tuple(row for each, row in parsed if not each),
            is_null,
        )

    def __iter__(self) -> Iterator[R]:
        return iter(self.rows)

    def having(self, **wanted: Iterable[object]) -> list[R]:
        """The rows with any of those values in an attribute, or among a list such as `tags`."""
        found = {
            number
            for name, values in wanted.items()
            for value in values
            for number in self._index(name).get(value, ())
        }
        return [self.rows[number] for number in sorted(found)]

    def first(self, name: str, value: object) -> R | None:
        return next(iter(self.having(**{name: [value]})), None)

    @property
    def is_complete(self) -> bool:
        return not (self.is_null or self.unreadable)

    def proves_absent(self, key: str, value: object) -> bool:
        """For a row that is not in `rows`: whether none of the unreadable ones could be it."""
        found = [row.get(key) for row in self.unreadable]
        return not self.is_null and None not in found and str(value) not in map(str, found)

    def may_hide(self, symbol_prefix: str) -> bool:
        """Whether a row about such an instrument could be missing from `rows`."""
        symbols = [symbol_of(row) for row in self.unreadable]
        return self.is_null or any(not it or it.startswith(symbol_prefix) for it in symbols)

    def _index(self, name: str) -> dict[object, list[int]]:
        if name not in self._indexes:
            index: dict[object, list[int]] = {}
            for number, value in enumerate(getattr(row, name) for row in self.rows):
                for each in value if isinstance(value, list) else [value]:
                    index.setdefault(each, []).append(number)
            self._indexes[name] = index
        return self._indexes[name]


def symbol_of(row: Row) -> str | None:
    """The symbol of a row that could not be read, if it has that much."""
    match row:
        case (
            {"tradingsymbol": str(symbol)}
            | {"lhs_tradingsymbol": str(symbol)}
            | {"condition": {"tradingsymbol": str(symbol)}}
            | {"orders": [{"tradingsymbol": str(symbol)}, *_]}
        ):
            return symbol
    return None


def without_nulls(row: Any) -> Any:
    if not (isinstance(row, dict) and None in row.values()):
        return row
    return {name: value for name, value in row.items() if value is not None}
