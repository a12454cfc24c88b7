"""The journal as a CSV file."""

import asyncio
from itertools import chain
from pathlib import Path

from kite_desktop.base.csv_export import as_text, write_csv
from kite_desktop.trading.journal.store import EntrySummary, Filter, Journal
from kite_desktop.ui.windows import wording

_BATCH = 500  # orders are journalled in the same queue, so no read may be long
_HEADER = ("Time (IST)", "Profile", "Asked by", "Proposal", "Decision", "Status", "Outcome")


async def export(journal: Journal, matching: Filter, file: Path) -> int:
    """Write the CSV file, and return how many entries it has.

    Raises UserError, leaving any earlier file as it was.
    """
    lines: list[EntrySummary] = []
    while batch := await journal.lines(matching, _BATCH, lines[-1].number if lines else None):
        lines += batch
    await asyncio.to_thread(write_csv, file, chain([_HEADER], map(_cells, lines)))
    return len(lines)


def _cells(line: EntrySummary) -> tuple[str, ...]:
    return (
        line.created_at.isoformat(" ", "seconds")[:19],
        as_text(line.profile),
        as_text(line.client),
        as_text(line.headline),
        wording.DECISIONS[line.decision],
        wording.STATUSES[line.status],
        as_text(wording.outcome(line.summary)),
    )
