"""The process that reads a download or matches the history, so that the tray never feels it.

    read FILE TODAY    prints the rows read so far, a number to a line; then the heading and body
    match JOB          writes the results file that the JSON of a `Job` describes

After a failure, its last line is the reason.
"""

import contextlib
import gc
import os
import sqlite3
import sys
from datetime import date
from pathlib import Path
from typing import NamedTuple

import orjson

from kite_desktop.base.errors import UserError
from kite_desktop.base.worker_side import become_worker, report

FAILED = 3

# A small workbook can claim billions of cells. The largest file that we accept needs under this.
_MOST_MEMORY = 4 * 2**30


class Job(NamedTuple):
    imports_file: str
    numbers: list[int]  # of the imports to use
    fills_file: str
    owner: tuple[str, str] | None
    today: str
    results_file: str
    revision: str


def main() -> None:
    become_worker()
    gc.disable()  # it makes millions of objects and no cycles
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    try:
        match sys.argv[1:]:
            case "read", file, today:
                _read(Path(file), date.fromisoformat(today))
            case "match", job:
                _match(Job(*orjson.loads(job)))
    except (UserError, OSError, sqlite3.Error) as error:
        report(error)
        sys.exit(FAILED)


def _read(file: Path, today: date) -> None:
    from kite_desktop.history.console.reader import read_download

    statement = read_download(file, today, report)
    report(statement.heading.encode())
    report(statement.encode_body())
    os._exit(0)  # freeing each row would take a tenth as long again


def _match(job: Job) -> None:
    from kite_desktop.history.fills import Owner, read_fills
    from kite_desktop.history.imports import read_corrections, read_statement
    from kite_desktop.history.matching import match
    from kite_desktop.history.results_file import write_results

    with contextlib.closing(sqlite3.connect(job.imports_file)) as imports:
        statements = [read_statement(imports, number) for number in job.numbers]
        corrections = list(read_corrections(imports).values())
    recorded = []
    if job.owner:
        with contextlib.closing(sqlite3.connect(job.fills_file)) as record:
            recorded = read_fills(record, Owner(*job.owner))
    matched = match(statements, recorded, corrections, date.fromisoformat(job.today))
    write_results(Path(job.results_file), matched, job.revision)
    os._exit(0)


if __name__ == "__main__":
    main()
