"""The process that downloads and builds an edition, so that the tray never feels the work.

Arguments: Kite's root, the file to make, the time, and the fewest rows to accept. It prints the
rows read so far, a number to a line; any line that starts "warning: "; and after a failure the
reason. It ends when its input does.
"""

import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from kite_desktop.base.worker_side import become_worker, report
from kite_desktop.catalog.record import Record
from kite_desktop.catalog.update.build import build
from kite_desktop.catalog.update.feed import FeedError, csv_rows, json_rows

_REPORT_EVERY = 10_000


def main() -> None:
    root, file, moment, fewest = sys.argv[1:]
    become_worker()
    try:
        _make_edition(root, Path(file), datetime.fromisoformat(moment), int(fewest))
    except FeedError as error:
        report(error)
        sys.exit(1)
    except (OSError, sqlite3.Error) as error:
        report(f"it could not be saved ({error})")
        sys.exit(1)


def _make_edition(root: str, file: Path, loaded_at: datetime, fewest: int) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}.draft")
    try:
        build(draft, _reported(json_rows(root)), loaded_at, fewest)
    except FeedError as error:
        report(f"warning: Using Kite's shorter instrument list, as the full one failed: {error}")
        draft.unlink()
        build(draft, _reported(csv_rows(root)), loaded_at, fewest)
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    draft.replace(file)


def _reported(rows: Iterable[Record]) -> Iterator[Record]:
    for count, row in enumerate(rows, 1):
        if count % _REPORT_EVERY == 0:
            report(count)
        yield row


if __name__ == "__main__":
    main()
