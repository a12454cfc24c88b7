"""Long work in a child process, so that the tray never feels it and outlives its crash."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable, Sequence

from kite_desktop.base.executables import module_command

if sys.platform == "win32":
    _UNOBTRUSIVE = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _UNOBTRUSIVE = 0


async def run_worker(
    module: str, arguments: Sequence[str], on_line: Callable[[bytes], object]
) -> int:
    """Its exit code, once `on_line` has had all that it printed. Raises OSError if it can't start.

    Cancelling ends the worker and waits for it to go.
    """
    loop = asyncio.get_running_loop()
    command = [*module_command(module), *arguments]
    # The worker lives while this pipe is open, so it also ends if the tray is killed.
    lifeline, held = os.pipe()
    # A thread, because starting a process blocks, and Qt's loop has no child watcher.
    running = loop.run_in_executor(
        None, _run, command, lifeline, lambda line: loop.call_soon_threadsafe(on_line, line)
    )
    try:
        return await asyncio.shield(running)
    finally:
        os.close(held)
        await asyncio.wait([running])


def _run(command: list[str], lifeline: int, on_line: Callable[[bytes], object]) -> int:
    with (
        open(lifeline, "rb") as stdin,
        subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if not name.startswith("KITE_")},
            creationflags=_UNOBTRUSIVE,
        ) as worker,
    ):
        for line in worker.stdout or ():
            on_line(line.rstrip())
    return worker.returncode
