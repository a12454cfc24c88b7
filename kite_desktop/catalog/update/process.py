"""The tray's side of the worker process."""

import logging
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from kite_desktop.base.text import plain
from kite_desktop.base.worker_process import run_worker

log = logging.getLogger(__name__)


async def download(
    root: str, file: Path, now: datetime, fewest: int, on_progress: Callable[[int], None]
) -> str | None:
    """Make `file`, or return why not. Cancelling ends the worker and waits for it to go."""
    reasons = ["the download stopped unexpectedly"]

    def hear(line: bytes) -> None:
        news = plain(line.decode(errors="replace"))
        if news.isdecimal():
            on_progress(int(news))
        elif news.startswith("warning: "):
            log.warning("%s", news.removeprefix("warning: "))
        else:
            reasons.append(news)

    arguments = [root, str(file), now.isoformat(), str(fewest)]
    try:
        has_failed = await run_worker("kite_desktop.catalog.update.worker", arguments, hear)
    except OSError as error:
        return f"the download could not be started ({error})"
    return reasons[-1] if has_failed else None
