"""The types that tool arguments are declared with: strict on meaning, forgiving on spelling."""

import math
import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    field_validator,
)
from pydantic_core import ErrorDetails

from kite_desktop.arguments.schema import Schema, form_schema, in_words, pattern_in_words, schema_at
from kite_desktop.base.text import plain

LARGEST_COUNT = 2**31 - 1
_LARGEST_PRICE = 10**9
_FINEST_PRICE = Decimal("0.0001")
_MOST_FAULTS = 30
_FAULTS = {
    "missing": "is required",
    "extra_forbidden": "is not an argument here",
    "int_type": "must be a whole number, such as 10",
    "bool_type": "must be true or false",
    "string_type": "must be a string",
    "string_too_short": "must not be blank",
    "list_type": "must be a list",
    "model_type": "must be an object",
}
# Faults that an argument's schema explains better than pydantic does.
_WRONG_SHAPE = frozenset(
    {
        "int_type",
        "list_type",
        "literal_error",
        "greater_than_equal",
        "less_than_equal",
        "too_short",
        "too_long",
    }
)


class Arguments(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_null(cls, value: object) -> object:
        if value is None:
            raise ValueError("null is not a value; leave the argument out")
        return value


def describe_faults(error: ValidationError, form: type[Arguments] | None = None) -> list[str]:
    """Each bad argument, with a form that would do. Values are never quoted back."""
    schema = form_schema(form) if form else {}
    described = []
    for fault in error.errors(include_url=False, include_input=False)[:_MOST_FAULTS]:
        name = plain(".".join(map(str, fault["loc"])), 60)
        remedy = _remedy(fault, schema_at(schema, fault["loc"]))
        described.append(f"{name}: {remedy}" if name else remedy)
    return described


def _remedy(fault: ErrorDetails, schema: Schema) -> str:
    kind, context = fault["type"], fault.get("ctx", {})
    if kind == "missing" and schema:
        hint = schema.get("description") if in_words(schema) == "a string" else None
        return f"is required ({hint or in_words(schema)})"
    if kind in _WRONG_SHAPE and schema:
        return f"must be {in_words(schema)}"
    if kind == "string_pattern_mismatch":
        return f"must be {pattern_in_words(context['pattern'])}"
    if kind == "string_too_long":
        return f"must be at most {context['max_length']} characters"
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return _FAULTS.get(kind, message)


def _whole(value: object) -> object:
    # JSON has one number type, and some clients write every 65 as 65.0.
    return int(value) if type(value) is float and value.is_integer() else value


def _upper(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _decimal(value: Any) -> Decimal:
    if type(value) not in (int, float) or abs(value) > 10**15 or not math.isfinite(value):
        raise ValueError("must be a number, such as 1500.5")
    # Fifteen digits are all that a float means: 0.1 + 0.2 is 0.3.
    return Decimal(f"{value:.15g}")


def _price(value: Decimal) -> Decimal:
    if not 0 <= value <= _LARGEST_PRICE or value % _FINEST_PRICE:
        raise ValueError("must be a price in rupees with at most 4 decimals, such as 1500.5")
    return value


def _above_zero(value: Decimal) -> Decimal:
    if not value:
        raise ValueError("must be more than 0")
    return value


def _visible(value: str) -> str:
    if plain(value, len(value)) != " ".join(value.split()):
        raise ValueError("must not contain control or invisible characters")
    return " ".join(value.split())


def _exchange(value: str) -> str:
    if not re.fullmatch("[A-Z]{2,10}", value):
        raise ValueError("must be an exchange, such as NSE, BSE, NFO, BFO or MCX")
    return value


def _day(value: Any) -> date:
    try:
        return date.fromisoformat(value.strip())
    except (AttributeError, ValueError):
        raise ValueError("must be a date as YYYY-MM-DD") from None


def between(least: float, most: float) -> AfterValidator:
    """Bounds for a `Number`."""

    def check(value: Decimal) -> Decimal:
        if not least <= float(value) <= most:
            raise ValueError(f"must be from {least} to {most}")
        return value

    return AfterValidator(check)


WHOLE = BeforeValidator(_whole)
UPPER = BeforeValidator(_upper)
LOWER = BeforeValidator(_lower)

Count = Annotated[int, Field(ge=1, le=LARGEST_COUNT), WHOLE]
CountOrZero = Annotated[int, Field(ge=0, le=LARGEST_COUNT), WHOLE]
Token = Annotated[int, Field(ge=1, le=2**32 - 1), WHOLE]
Number = Annotated[Decimal, PlainValidator(_decimal), WithJsonSchema({"type": "number"})]
PriceOrZero = Annotated[Number, AfterValidator(_price)]
Price = Annotated[PriceOrZero, AfterValidator(_above_zero)]
Day = Annotated[date, PlainValidator(_day), WithJsonSchema({"type": "string"})]

Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    AfterValidator(_visible),
]
Symbol = Annotated[Text, UPPER]
Exchange = Annotated[str, AfterValidator(_exchange), UPPER]
# These go into a URL's path.
Identifier = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[0-9A-Za-z-]{1,40}$")
]
