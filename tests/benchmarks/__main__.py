"""`python -m tests.benchmarks`: prints the tables of docs/performance.md."""

import argparse
import os
import platform
import sys
from pathlib import Path

import psutil

from tests.benchmarks import against_baselines, against_peer, history, jobs, wide
from tests.benchmarks.tables import table, write_to_page

PARTS = {
    "jobs": jobs,
    "peer": against_peer,
    "baselines": against_baselines,
    "history": history,
    "wide": wide,
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--write", action="store_true", help="also update docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part named {', '.join(sorted(unknown))}")
    for name, text in _sections(options.parts or PARTS):
        print(f"\n{text}", flush=True)
        if options.write:
            write_to_page(name, text)


def _sections(parts):
    yield "hardware", _hardware()
    for name in parts:
        yield name, table(PARTS[name].COLUMNS, map(_noted, PARTS[name].measure()))


def _noted(row):
    print(f"Measured: {' | '.join(row)}", file=sys.stderr)
    return row


def _hardware():
    facts = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    models = (value.strip() for name, _, value in facts if name.startswith("model name"))
    return (
        f"{os.cpu_count()} cores of {next(models, platform.machine())}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Python {platform.python_version()}."
    )


if __name__ == "__main__":
    main()
