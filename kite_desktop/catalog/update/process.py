"""The tray's side of the worker process."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from kite_desktop.base.executables import module_command
from kite_desktop.base.text import plain

if sys.platform == "win32":
    _UNOBTRUSIVE = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _UNOBTRUSIVE = 0

log = logging.getLogger(__name__)


async def download(
    root: str, file: Path, now: datetime, fewest: int, on_progress: Callable[[int], None]
) -> str | None:
    """Make `file`, or return why not. Cancelling ends the worker and waits for it to go."""
    loop = asyncio.get_running_loop()
    command = module_command("kite_desktop.catalog.update.worker")
    command += [root, str(file), now.isoformat(), str(fewest)]
    # The worker lives while this pipe is open, so it also ends if the tray is killed.
    lifeline, held = os.pipe()
    # A thread, because starting a process blocks, and Qt's loop has no child watcher.
    running = loop.run_in_executor(
        None, _run, command, lifeline, lambda rows: loop.call_soon_threadsafe(on_progress, rows)
    )
    try:
        return await asyncio.shield(running)
    except OSError as error:
        return f"the download could not be started ({error})"
    finally:
        os.close(held)
        await asyncio.wait([running])


def _run(command: list[str], lifeline: int, on_progress: Callable[[int], object]) -> str | None:
    reason = "the download stopped unexpectedly"
    with (
        open(lifeline, "rb") as stdin,
        subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if not name.startswith("KITE_")},
            creationflags=_UNOBTRUSIVE,
            encoding="utf-8",
            errors="replace",
        ) as worker,
    ):
        for line in worker.stdout or ():
            if line.strip().isdecimal():
                on_progress(int(line))
            elif line.startswith("warning: "):
                log.warning("%s", plain(line.removeprefix("warning: ")))
            else:
                reason = plain(line)
    return reason if worker.returncode else None
