"""The process that imports a download and matches the history, so that the tray never feels it.

Its argument is a `Job` as JSON. While it reads a download it prints the rows so far, a number to a
line, and then `[number, is_new]` once that is stored. After a failure its last line is the reason.
"""

import contextlib
import gc
import json
import os
import sqlite3
import sys
from datetime import datetime
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.base.worker_side import become_worker, report
from kite_desktop.history.console.reader import read_download
from kite_desktop.history.fills import Owner, read_fills
from kite_desktop.history.imports import add_statement, read_contents, read_statement
from kite_desktop.history.job import FAILED, Job
from kite_desktop.history.matching import match
from kite_desktop.history.results_file import write_results
from kite_desktop.history.statement import Statement

_LEAST_MEMORY, _MOST_MEMORY = 2**30, 6 * 2**30
_MEMORY_PER_BYTE = 200  # of a packed workbook. A CSV file needs a tenth of that


def main() -> None:
    become_worker()
    gc.disable()  # it makes millions of objects and no cycles
    job = Job(*json.loads(sys.argv[1]))
    _limit_memory(job.download)
    try:
        _do(job)
    except (UserError, OSError, sqlite3.Error) as error:
        report(error)
        sys.exit(FAILED)


def _limit_memory(download: str | None) -> None:
    """A small workbook can claim billions of cells. Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError, ValueError):  # no such file, or a lower limit already
            size = os.path.getsize(download) if download else _MOST_MEMORY
            most = min(_LEAST_MEMORY + _MEMORY_PER_BYTE * size, _MOST_MEMORY)
            resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _do(job: Job) -> None:
    now = datetime.fromisoformat(job.now)
    at_hand: dict[int, Statement] = {}
    with contextlib.closing(sqlite3.connect(job.imports_file)) as imports:
        if job.download:
            statement = read_download(Path(job.download), now.date(), report)
            number, is_new = add_statement(imports, statement, job.user_id, now)
            at_hand[number] = statement
            report(json.dumps([number, is_new]))
        if not job.results_file:
            return
        contents = read_contents(imports, job.user_id)
        statements = [
            at_hand.get(each.number) or read_statement(imports, each) for each in contents.imports
        ]
    with contextlib.closing(sqlite3.connect(job.fills_file)) as record:
        recorded = read_fills(record, Owner(job.profile, job.user_id or ""))
    matched = match(statements, recorded, list(contents.corrections.values()), now.date())
    write_results(Path(job.results_file), matched, job.revision(contents))
    os._exit(0)  # freeing each row would take a tenth as long again


if __name__ == "__main__":
    main()
