"""The socket on Linux and macOS: where it is, and both its ends."""

from __future__ import annotations

import os
import select
import socket
import sys

from kite_desktop.base.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Protocol
    from collections.abc import Callable

assert sys.platform != "win32"

SOCKET_FILE = "tray.sock"

_LONGEST_ADDRESS = 103  # on macOS; Linux allows four bytes more
_BACKLOG = 512


class Channel:
    """A command's end. One thread may receive while another sends or hangs up."""

    def __init__(self, folder: str, send_timeout: float) -> None:
        """Connect. Raises FileNotFoundError or ConnectionRefusedError if no tray is listening."""
        if os.stat(folder).st_uid != os.geteuid():
            raise UserError(f"{folder} belongs to another user, so it can't be trusted.")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(send_timeout)
        try:
            _with_address(folder, self._socket.connect)
        except BaseException:
            self._socket.close()
            raise
        self._arrivals = select.poll()
        self._arrivals.register(self._socket, select.POLLIN)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self, timeout: float | None) -> bytes:
        """The next bytes, or none once either end has hung up. Raises TimeoutError."""
        if not self._arrivals.poll(None if timeout is None else timeout * 1000):
            raise TimeoutError
        return self._socket.recv(2**16)

    def hang_up(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()


async def listen(folder: str, accept: Callable[[], Protocol]) -> Callable[[], None]:
    """Serve on the running loop. Returns the function that stops it."""
    import asyncio
    import contextlib

    path = os.path.join(folder, SOCKET_FILE)
    # Given a path, asyncio would silently take it over from a tray that is still running.
    listening = socket.socket(socket.AF_UNIX)
    try:
        _with_address(folder, listening.bind)
        os.chmod(path, 0o600)
    except BaseException:
        listening.close()
        raise
    loop = asyncio.get_running_loop()
    server = await loop.create_unix_server(accept, sock=listening, backlog=_BACKLOG)

    def stop() -> None:
        server.close()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)

    return stop


def _with_address(folder: str, use: Callable[[str], None]) -> None:
    path = os.path.join(folder, SOCKET_FILE)
    excess = len(os.fsencode(path)) - _LONGEST_ADDRESS
    if excess <= 0:
        use(path)
    elif sys.platform == "linux":
        descriptor = os.open(folder, os.O_PATH)
        try:
            use(f"/proc/self/fd/{descriptor}/{SOCKET_FILE}")
        finally:
            os.close(descriptor)
    else:
        raise UserError(
            f"The path {folder} is {excess} bytes too long to hold a socket. "
            "Set KITE_DESKTOP_HOME to a shorter one."
        )
