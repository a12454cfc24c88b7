"""`kite import`."""

import os
import sys
from typing import Any

from kite_desktop.base.text import plain
from kite_desktop.home import state_folder
from kite_desktop.link.autolaunch import open_link
from kite_desktop.link.protocol import EXIT_FAILED

_LONGEST_TEXT = 1000
_MOST_GAPS = 10


def import_files(profile: str | None, files: list[str], undo: int | None) -> int:
    paths = [os.path.abspath(file) for file in files]
    link, answer = open_link(state_folder(), "import", profile, files=paths, undo=undo)
    has_failed = False
    with link:
        for file in files:
            name = plain(file, _LONGEST_TEXT)
            while rows := (news := link.answer(timeout=None)).get("rows_read"):
                _show_progress(f"{name}: {rows:,} rows read")
            _show_progress("")
            if reason := news.get("refused"):
                has_failed = True
                print(f"{name}: refused. {plain(reason, _LONGEST_TEXT)}", file=sys.stderr)
            else:
                fate = "import" if news["is_new"] else "already imported, as"
                print(f"{name}: {news['described']} ({fate} {news['number']}).")
                for remark in news["remarks"]:
                    print(f"  {plain(remark, _LONGEST_TEXT)}")
        standing = link.answer(timeout=None)
    if undo is not None:
        print(f"Undid import {undo}: {answer['undone']}.")
    elif not files:
        lines = [f"{number:>3}  {described}" for number, described in standing["imports"]]
        print("\n".join(lines) or f"Nothing has been imported into profile '{answer['profile']}'.")
    _show_gaps(standing)
    return EXIT_FAILED if has_failed else 0


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{line:<79.79}\r", end="", file=sys.stderr, flush=True)


def _show_gaps(standing: dict[str, Any]) -> None:
    gaps = standing["gaps"]
    for download in gaps[:_MOST_GAPS]:
        print(f"Gap. To fill it, download from Console: {download}.")
    if len(gaps) > _MOST_GAPS:
        print(f"And {len(gaps) - _MOST_GAPS} more gaps, which the History page lists.")
    if incomplete := standing["incomplete"]:
        names = plain(", ".join(incomplete), _LONGEST_TEXT)
        print(f"History is incomplete for {names}. The History page can mend that.")
