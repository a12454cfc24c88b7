"""Numbers as Kite takes them, as Indian readers expect them, and as people type them."""

import re
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain

Number = Decimal | float | int

_PAISA = Decimal("0.01")
_HALF_UP = Context(MAX_PREC, ROUND_HALF_UP)
_GROUP_BOUNDARY = re.compile(r"(?<=\d)(?=(\d\d)*\d{3}$)")

_LARGEST_TYPED = 10**12
_UNITS = {
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("l", "lac", "lacs", "lakh", "lakhs"), 10**5),
    **dict.fromkeys(("cr", "crore", "crores"), 10**7),
}
_CURRENCY = r"(?:₹|rs\.?|inr|rupees?)?"
_TYPED_AMOUNT = re.compile(
    rf"{_CURRENCY} ?(?P<whole>\d(?:[\d, ]*\d)?)?(?P<fraction>\.\d+)? ?"
    rf"(?P<unit>{'|'.join(_UNITS)})?\.? ?{_CURRENCY} ?(?:/-)?"
)
# Separators only where Western or Indian grouping puts them, so "1500,50" is never 150050.
_TYPED_WHOLE = re.compile(r"\d+|(?!0)(?:\d{1,3}(?:[, ]\d{3})*|\d\d?(?:[, ]\d\d)+)[, ]\d{3}")


def exact(number: Number | str) -> Decimal:
    """The decimal that was written, not the float's binary neighbour: 0.1 stays 0.1."""
    return number if isinstance(number, Decimal) else Decimal(str(number))


def to_paise(amount: Number) -> Decimal:
    return _HALF_UP.quantize(exact(amount), _PAISA)


def rounded(number: Number | None, places: int = 2) -> float | None:
    """For a JSON document."""
    # Adding 0.0 turns the -0.0 that rounding can leave into 0.0.
    return None if number is None else round(float(number), places) + 0.0


def total(*amounts: float | None) -> float | None:
    """To the paisa. Unknown if any part is."""
    known = [amount for amount in amounts if amount is not None]
    return rounded(sum(known)) if len(known) == len(amounts) else None


def digits(number: Number) -> str:
    """No exponent and no trailing zeros: 65.0 is "65" and 1e-05 is "0.00001"."""
    written = f"{exact(number):f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def json_number(number: Decimal) -> int | float:
    """For a JSON document, where a whole number must not be written as 65.0."""
    return int(number) if number == number.to_integral_value() else float(number)


def grouped(number: Number) -> str:
    """Lakhs and crores: 12345678.5 is "1,23,45,678.5"."""
    whole, point, fraction = digits(number).partition(".")
    return _GROUP_BOUNDARY.sub(",", whole) + point + fraction


def price(number: Number) -> str:
    """A price with every digit that it has, and at least two decimals: "₹1,500.00", "₹83.1225"."""
    whole, _, fraction = grouped(exact(number).copy_abs()).partition(".")
    return f"{'−' if number < 0 else ''}₹{whole}.{fraction:0<2}"


def rupees(amount: Number) -> str:
    """An amount to the nearest paisa: "₹1,23,456.79"."""
    return price(to_paise(amount))


def whole_rupees(amount: Number) -> str:
    """An amount to the nearest rupee, for a headline: "₹6,139"."""
    return price(exact(amount).to_integral_value(ROUND_HALF_UP)).removesuffix(".00")


def signed_rupees(amount: Number) -> str:
    """A profit or a loss: "+₹120.00", "−₹45.50"."""
    return ("+" if amount > 0 else "") + rupees(amount)


def parse_whole(typed: str) -> int | None:
    """A whole number, grouped or not: "1,00,000", "100 000". None for anything else."""
    return int(re.sub("[, ]", "", typed)) if _TYPED_WHOLE.fullmatch(typed) else None


def parse_rupees(typed: str, name: str, *, is_price: bool = False) -> Decimal:
    """An amount as a person types it: "Rs. 1,500.50", "50k", "2.5 lakh".

    Only a price may be finer than a paisa. Raises InvalidInput, which starts with `name`.
    """
    text = plain(typed, 60).lower().strip()
    if re.match(rf"{_CURRENCY} ?[-−]", text):
        raise InvalidInput(f"{name} can't be negative.")
    if not (found := _TYPED_AMOUNT.fullmatch(text)) or not (found["whole"] or found["fraction"]):
        raise InvalidInput(
            f"{name}: '{plain(typed, 30)}' is not an amount. Write 50000, 1,00,000 or 2.5 lakh."
        )
    # "2,5 lakh" and "1.000" mean different amounts in different countries.
    if (whole := parse_whole(found["whole"] or "0")) is None:
        raise InvalidInput(f"{name}: a comma or space is out of place. For decimals, use a point.")
    fraction = found["fraction"] or ""
    amount = Decimal(f"{whole}{fraction}") * _UNITS.get(found["unit"], 1)
    if amount > _LARGEST_TYPED:
        raise InvalidInput(f"{name} can be at most ₹{grouped(_LARGEST_TYPED)}.")
    places, in_words = (8, "eight") if is_price else (2, "two")
    if amount != round(amount, places) or (len(fraction[1:]) > places and not found["unit"]):
        raise InvalidInput(f"{name} can have at most {in_words} decimals.")
    return round(amount, places)
