"""Writing a CSV file that a spreadsheet opens correctly, and safely."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.base.files import write_atomically

# Where lists are written with semicolons, a spreadsheet starts a new cell at each of those too.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-+=@\uff0d\uff0b\uff1d\uff20])")


def write_csv(file: Path, rows: Iterable[Iterable[object]]) -> None:
    """Raises UserError. Pass any outside text through `as_text` first."""
    table = io.StringIO(newline="")
    csv.writer(table).writerows(rows)
    try:
        # Excel reads UTF-8, and so the rupee sign, only after a byte order mark.
        write_atomically(file, table.getvalue().encode("utf-8-sig"))
    except OSError as error:
        raise UserError(
            f"{file} can't be written: {error.strerror}. If it is open, close it first."
        ) from None


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA_START.sub(r"\1'", cell) if _FORMULA_START.search(cell) else cell
