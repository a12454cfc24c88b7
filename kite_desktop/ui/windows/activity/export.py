"""The journal as a CSV file that a spreadsheet opens correctly, and safely."""

import asyncio
import csv
import io
import re
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.base.files import write_atomically
from kite_desktop.trading.journal.store import EntrySummary, Filter, Journal
from kite_desktop.ui.windows import wording

_BATCH = 500  # orders are journalled in the same queue, so no read may be long
_HEADER = ("Time (IST)", "Profile", "Asked by", "Proposal", "Decision", "Status", "Outcome")

# Where lists are written with semicolons, a spreadsheet starts a new cell at each of those too.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-+=@\uff0d\uff0b\uff1d\uff20])")


async def export(journal: Journal, matching: Filter, file: Path) -> int:
    """Write the CSV file, and return how many entries it has.

    Raises UserError, leaving any earlier file as it was.
    """
    lines: list[EntrySummary] = []
    while batch := await journal.lines(matching, _BATCH, lines[-1].number if lines else None):
        lines += batch
    try:
        await asyncio.to_thread(_write, file, lines)
    except OSError as error:
        raise UserError(
            f"{file} can't be written: {error.strerror}. If it is open, close it first."
        ) from None
    return len(lines)


def _write(file: Path, lines: list[EntrySummary]) -> None:
    table = io.StringIO(newline="")
    csv.writer(table).writerows([_HEADER, *map(_cells, lines)])
    # Excel reads UTF-8, and so the rupee sign, only after a byte order mark.
    write_atomically(file, table.getvalue().encode("utf-8-sig"))


def _cells(line: EntrySummary) -> tuple[str, ...]:
    return (
        line.created_at.isoformat(" ", "seconds")[:19],
        _as_text(line.profile),
        _as_text(line.client),
        _as_text(line.headline),
        wording.DECISIONS[line.decision],
        wording.STATUSES[line.status],
        _as_text(wording.outcome(line.summary)),
    )


def _as_text(cell: str) -> str:
    return _FORMULA_START.sub(r"\1'", cell) if _FORMULA_START.search(cell) else cell
