"""The text of a field that holds a limit in rupees, where a blank means no limit."""

from decimal import Decimal

from kite_desktop.base.text import plain
from kite_desktop.finance.rupees import grouped, parse_rupees

_NO_LIMIT = ("", "none", "no cap", "no limit")


def read_amount(typed: str, name: str) -> Decimal | None:
    """The limit that was typed, or None for none. Raises InvalidInput, which starts with `name`."""
    return None if plain(typed).lower().strip() in _NO_LIMIT else parse_rupees(typed, name)


def write_amount(amount: Decimal | None) -> str:
    return "" if amount is None else f"₹{grouped(amount)}"
