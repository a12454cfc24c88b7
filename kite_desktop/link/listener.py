"""Accepting connections in the tray, and reading each one's greeting."""

import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any

from kite_desktop import __version__
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import UserError
from kite_desktop.base.tasks import Tasks
from kite_desktop.home import create_private
from kite_desktop.link.connection import Connection
from kite_desktop.link.framing import BadMessage, parse
from kite_desktop.link.protocol import EXIT_FAILED, LINK_VERSION

if sys.platform == "win32":
    from kite_desktop.link.sockets.pipe_server import listen
else:
    from kite_desktop.link.sockets.unix_socket import listen

GREETING_DEADLINE = 10.0

Serve = Callable[[dict[str, Any], Connection], Awaitable[None]]


class Listener:
    """The tray's socket. It calls `serve` in a task for each greeting, and then hangs up.

    Only the greeting's version has been checked: its other fields are as the peer sent them.
    """

    def __init__(
        self, folder: str | os.PathLike[str], serve: Serve, clock: Clock | None = None
    ) -> None:
        self._folder = os.fspath(folder)
        self._serve = serve
        self._clock = clock or Clock()
        self._tasks = Tasks()
        self._stop_listening: Callable[[], object] | None = None

    async def start(self) -> None:
        """Start listening, while holding `instance.claim(folder)`. Raises UserError."""
        try:
            create_private(self._folder)
            self._stop_listening = await listen(self._folder, lambda: Connection(self._accept))
        except OSError as error:
            raise UserError(f"Kite Desktop can't listen in {self._folder}: {error}.") from error

    async def close(self) -> None:
        """Stop listening, cancel every `serve` and hang up."""
        stop, self._stop_listening = self._stop_listening, None
        if stop:
            stop()
        await self._tasks.cancel()

    def _accept(self, connection: Connection) -> None:
        if self._stop_listening is None:  # accepted in the moment before closing
            connection.close()
            return
        serving = self._tasks.start(self._read_and_serve(connection))
        serving.add_done_callback(lambda _: connection.close())

    async def _read_and_serve(self, connection: Connection) -> None:
        try:
            async with self._clock.timeout(GREETING_DEADLINE):
                line = await connection.read_line()
            if line is None:
                return
            greeting = parse(line)
        except TimeoutError:
            fault = f"No greeting came within {GREETING_DEADLINE:g} seconds."
        except BadMessage as refusal:
            fault = f"That is not a greeting. {refusal}"
        else:
            if greeting.get("link") == LINK_VERSION:
                await self._serve(greeting, connection)
                return
            fault = (
                f"The running Kite Desktop ({__version__}) and this command are different "
                "versions. Quit Kite Desktop from its tray icon, then restart your assistant."
            )
        await connection.refuse(fault, EXIT_FAILED)
