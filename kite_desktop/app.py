"""`kite-desktop`: become this folder's one tray, or bring forward the one that is running."""

import argparse
import asyncio
import contextlib
import gc
import logging
import signal
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, cast

from kite_desktop import __version__
from kite_desktop.base.errors import UserError
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.desktop.display import has_display
from kite_desktop.home import state_folder
from kite_desktop.link.dial import TIMEOUT, NotRunning, ask_running_tray
from kite_desktop.link.instance import Lock, claim, record_desktop

# The core and Qt take a second to import, which a second launch should not wait for.
if TYPE_CHECKING:
    from kite_desktop.core import Core

_ENDING_SIGNALS: list[signal.Signals] = []
if sys.platform != "win32":
    _ENDING_SIGNALS += [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]

log = logging.getLogger("kite_desktop")


def main() -> int:
    gc.disable()  # until it is running: starting makes a great many objects, and nearly no garbage
    # Wherever `rich` happens to be installed, httpx would load its own command line: 3 MiB.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    options = _parse_options()
    folder = Path(state_folder())
    try:
        local_kite_variables()
        can_show = has_display()
        if not (lock := _take_over(folder, options, can_show)):
            return 0
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(lock.release)
            from kite_desktop.server.sdk import import_sdk

            import_sdk()
            from kite_desktop.core.logs import start_logging

            start_logging(folder)
            if can_show:
                _run_with_windows(folder, options)
            else:
                with contextlib.suppress(OSError):  # from a relay, stderr is a file on the disk
                    print("There is no display: reading works, trading doesn't.", file=sys.stderr)
                asyncio.run(_run_without_windows(folder))
            for number in _ENDING_SIGNALS:  # a logout sends several, and we are leaving already
                signal.signal(number, signal.SIG_IGN)
    except UserError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("kite-desktop", description="Start the Kite Desktop tray app.")
    parser.add_argument("--practice", action="store_true", help="open on the practice account")
    parser.add_argument("--background", action="store_true", help="start without a window")
    parser.add_argument("--version", action="version", version=__version__)
    return parser.parse_args()


def _take_over(folder: Path, options: argparse.Namespace, can_show: bool) -> Lock | None:
    """The lock, or None if the running tray stays. One without a display makes way for us."""
    deadline = time.monotonic() + TIMEOUT
    while not (lock := claim(folder)):
        with contextlib.suppress(NotRunning):  # it is still starting, or already leaving
            answer = ask_running_tray(
                folder,
                "show",
                practice=options.practice,
                background=options.background,
                has_display=can_show,
            )
            if not answer["stepping_aside"]:
                return None
        if time.monotonic() > deadline:
            raise UserError("Another Kite Desktop is running, but doesn't answer. End it first.")
        time.sleep(0.05)
    return lock


async def _run_without_windows(folder: Path) -> None:
    from kite_desktop.accounts.venues import LocalKite
    from kite_desktop.core import Core

    core = Core(folder, local_kite=LocalKite.from_environment())
    quit_requested = asyncio.Event()
    async with _running(core, quit_requested):
        gc.set_threshold(10_000)  # at 700, every page of rows would pay for a collection
        gc.enable()
        await quit_requested.wait()


def _run_with_windows(folder: Path, options: argparse.Namespace) -> None:
    from kite_desktop.accounts.settings import PRACTICE
    from kite_desktop.accounts.venues import LocalKite
    from kite_desktop.core import Core
    from kite_desktop.ui.application import create_application, run_to_the_end, show_fatal_error
    from kite_desktop.ui.event_loop import EventLoop
    from kite_desktop.ui.shell import Shell

    async def run() -> None:
        async with contextlib.aclosing(Shell()) as shell:
            core = Core(folder, shell, shell.approvals, local_kite=LocalKite.from_environment())
            shell.attach(core)
            async with _running(core, quit_requested):
                cast(EventLoop, asyncio.get_running_loop()).take_over_garbage_collection()
                await shell.show_on_launch(
                    PRACTICE if options.practice else None, options.background
                )
                await quit_requested.wait()

    application, quit_requested = create_application(), asyncio.Event()
    try:
        record_desktop(folder)
    except OSError as error:  # on a full disk, reading still works
        log.warning("The desktop was not recorded: %s", error)
    try:
        run_to_the_end(application, run(), quit_requested.set)
    except UserError as error:
        if not options.background:  # started from a menu, there is no terminal to read it in
            show_fatal_error(error)
        raise


@contextlib.asynccontextmanager
async def _running(core: "Core", quit_requested: asyncio.Event) -> AsyncIterator[None]:
    from kite_desktop.core.logs import record_events

    screen = "a screen" if core.frontend.has_display else "no screen"
    log.info("Started version %s on %s, with %s", __version__, sys.platform, screen)
    record_events(core)
    core.quit_requested.connect(quit_requested.set)
    for number in _ENDING_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, quit_requested.set)
    try:
        await core.start()
        gc.freeze()  # or each full collection would hold the GUI thread for 100 ms
        # How long the GUI thread waits for a thread that is doing sums. The wait starts again
        # whenever that thread makes a system call, so it must be shorter than the gap between two.
        sys.setswitchinterval(0.00005)
        yield
    finally:
        await core.close()
        log.info("Stopped")


if __name__ == "__main__":
    sys.exit(main())
