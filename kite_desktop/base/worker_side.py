"""A worker's own end of `worker_process`. It needs no asyncio, so a worker starts sooner."""

import os
import sys
import threading


def become_worker() -> None:
    """A worker's first call: from now on it gives way to other programs, and ends with the tray."""
    if sys.platform != "win32":  # there, the tray sets the priority
        os.nice(10)
    threading.Thread(target=_end_with_input, daemon=True).start()


def report(news: object) -> None:
    """Give the tray one line."""
    sys.stdout.buffer.write(f"{news}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
