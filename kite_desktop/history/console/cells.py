"""One cell as a number, a day, a time or an id, however a spreadsheet has spelt it.

Each function raises ValueError for a cell that is no such thing.
"""

import contextlib
import re
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from kite_desktop.history.console.sheets import Cell
from kite_desktop.history.statement import ID_WIDTH

_LARGEST = 10**13
_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[, ']\d{2,3})*[, ']\d{3})(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?"
)
_CURRENCY = re.compile(r"₹|rs\.?|inr")
_SWAP_MARKS = str.maketrans(",.", ".,")
_DECIMAL_COMMA = re.compile(r"\W*[\d. ]*\d,(?:\d\d?|\d{4,})\W*")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([ap]m)?", re.IGNORECASE)
_EXCEL_EPOCH = date(1899, 12, 30)
EARLIEST, _LATEST = date(1980, 1, 1), date(2099, 12, 31)


class Readings(NamedTuple):
    """The day that a cell means under each order. They differ for 01/02/2024."""

    day_first: date | None
    month_first: date | None


def text(cell: Cell) -> str:
    """Without the marks by which a spreadsheet keeps a cell as text."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFKC", str(cell)).split()).removeprefix("=").strip("'\"")


def has_decimal_comma(cell: Cell) -> bool:
    """Whether it shows for certain that its file writes 1,5 for one and a half."""
    return isinstance(cell, str) and "," in cell and bool(_DECIMAL_COMMA.fullmatch(cell))


def number(cell: Cell, decimal_comma: bool) -> Decimal:
    if isinstance(cell, str):
        written = _CURRENCY.sub("", text(cell).lower()).replace("−", "-").replace("’", "'").strip()
        written = written.translate(_SWAP_MARKS) if decimal_comma else written
        written = re.sub(r"^\( ?(.*?) ?\)$|^- (.*)", r"-\1\2", written)
    else:
        written = f"{cell:.15g}" if type(cell) in (int, float) else ""
    if not _NUMBER.fullmatch(written):
        raise ValueError(cell)
    if abs(value := Decimal(re.sub("[, ']", "", written))) >= _LARGEST:
        raise ValueError(cell)
    return value


def identifier(cell: Cell) -> str:
    """Blank if a spreadsheet has rounded it away, as in 1.2E+15."""
    written = text(cell)
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+|-|n/?a|null|none|nan", written, re.IGNORECASE):
        return ""
    digits = re.sub(r"[.,]0{1,2}$|[,. ]", "", written).lstrip("0")
    return digits and digits[:40].zfill(ID_WIDTH)


def day_readings(cell: Cell) -> Readings:
    if isinstance(cell, date):
        parts = [str(cell.year), str(cell.month), str(cell.day)]
    else:
        written = _CLOCK.split(text(cell).lower(), maxsplit=1)[0]
        if serial := re.fullmatch(r"(\d{5})(?:[.,]\d+)?", written):
            return day_readings(_EXCEL_EPOCH + timedelta(int(serial[1])))
        written = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", written)
        parts = re.findall(rf"\d{{1,4}}|{'|'.join(_MONTHS)}", written)
    first, second, third = parts
    if len(first) == 4:
        readings = (_day(first, second, third),) * 2
    elif first in _MONTHS:
        readings = (_day(third, first, second),) * 2
    elif second in _MONTHS:
        readings = (_day(third, second, first),) * 2
    else:
        readings = (_day(third, second, first), _day(third, first, second))
    if not any(readings):
        raise ValueError(cell)
    return Readings(*readings)


def time_of_day(cell: Cell) -> time:
    """Midnight if it has none."""
    if isinstance(cell, datetime | time):
        return time(cell.hour, cell.minute, cell.second)
    if found := _CLOCK.search(written := text(cell)):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        if found[4]:
            hour = hour % 12 + 12 * (found[4].lower() == "pm")
        return time(hour, minute, second)
    if serial := re.fullmatch(r"\d{5}[.,](\d{1,20})", written):
        seconds = min(round(float(f"0.{serial[1]}") * 86400), 86399)
        return time(seconds // 3600, seconds // 60 % 60, seconds % 60)
    return time()


def _day(year: str, month: str, day: str) -> date | None:
    with contextlib.suppress(ValueError):
        month_number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
        found = date(int(year) + 2000 * (len(year) == 2), month_number, int(day))
        return found if EARLIEST <= found <= _LATEST else None
    return None
