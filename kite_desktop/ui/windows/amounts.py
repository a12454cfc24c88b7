"""Rupee amounts as people type them."""

import re
from decimal import Decimal

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.finance.rupees import grouped

_LARGEST = 10**12
_UNITS = {
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("l", "lac", "lacs", "lakh", "lakhs"), 10**5),
    **dict.fromkeys(("cr", "crore", "crores"), 10**7),
}
_RUPEES = r"(?:₹|rs\.?|inr|rupees?)?"
_AMOUNT = re.compile(
    rf"{_RUPEES} ?(?P<whole>\d(?:[\d, ]*\d)?)?(?P<fraction>\.\d+)? ?"
    rf"(?P<unit>{'|'.join(_UNITS)})?\.? ?{_RUPEES} ?(?:/-)?"
)
_GROUPED = re.compile(r"\d+|\d{1,3}([, ]\d{2,3})*[, ]\d{3}")


def read_amount(typed: str, name: str) -> Decimal | None:
    """None for a blank. Raises InvalidInput, which starts with `name`."""
    text = plain(typed, 60).lower().strip()
    if text in ("", "none", "no cap", "no limit"):
        return None
    if re.match(rf"{_RUPEES} ?[-−]", text):
        raise InvalidInput(f"{name} can't be negative.")
    if not (found := _AMOUNT.fullmatch(text)) or not (found["whole"] or found["fraction"]):
        raise InvalidInput(
            f"{name}: '{plain(typed, 30)}' is not an amount. Write 50000, 1,00,000 or 2.5 lakh."
        )
    whole, fraction = found["whole"] or "0", found["fraction"] or ""
    # "2,5 lakh" and "1.000" mean different amounts in different countries.
    if not _GROUPED.fullmatch(whole):
        raise InvalidInput(f"{name}: a comma or space is out of place. For decimals, use a point.")
    amount = Decimal(re.sub("[, ]", "", whole) + fraction) * _UNITS.get(found["unit"], 1)
    if amount > _LARGEST:
        raise InvalidInput(f"{name} can be at most {write_amount(Decimal(_LARGEST))}.")
    if amount != round(amount, 2) or (len(fraction) > len(".00") and not found["unit"]):
        raise InvalidInput(f"{name} can have at most two decimals.")
    return round(amount, 2)


def write_amount(amount: Decimal | None) -> str:
    return "" if amount is None else f"₹{grouped(amount)}"
