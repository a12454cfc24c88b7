"""What a derivative's symbol says. An expired contract is in no catalog, so that is all we have."""

import calendar
import re
from datetime import date

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKLY_MONTHS = "123456789OND"
_MONTHLY = re.compile(rf"(\d\d)({'|'.join(_MONTHS)})(?:FUT|[\d.]+[CP]E)$")
_WEEKLY = re.compile(rf"[A-Z](?:50)?(\d\d)([{_WEEKLY_MONTHS}])([0-3]\d)(?:FUT|[\d.]+[CP]E)$")


def is_contract(symbol: str) -> bool:
    return expires_by(symbol) is not None


def is_option(contract: str) -> bool:
    return contract.endswith(("CE", "PE"))


def expires_by(symbol: str) -> date | None:
    """A weekly contract's expiry, or the end of a monthly one's month."""
    if found := _MONTHLY.search(symbol):
        month, day = _MONTHS.index(found[2]) + 1, 31
    elif found := _WEEKLY.search(symbol):
        month, day = _WEEKLY_MONTHS.index(found[2]) + 1, int(found[3]) or 1
    else:
        return None
    year = 2000 + int(found[1])
    return date(year, month, min(day, calendar.monthrange(year, month)[1]))
