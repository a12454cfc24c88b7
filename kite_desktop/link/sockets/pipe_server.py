"""The tray's end of the named pipe on Windows.

asyncio's own pipe server lets every user read the pipe and accepts other computers, and has no
option for either. So the pipe is made here, and handed to the same private parts of the loop.
"""

# ruff: noqa: E402 - mypy skips the imports after the platform assertion
import asyncio
import ctypes
import logging
import sys
from collections.abc import Callable
from typing import Any

assert sys.platform == "win32"

import _winapi
from asyncio.windows_utils import PipeHandle

from kite_desktop.link.sockets.windows_security import SecurityAttributes, owner_only, pipe_name

_BYTE_STREAM = 0
_REJECT_REMOTE_CLIENTS = 0x8
_BUFFER_SIZE = 2**16
_PAUSE_AFTER_FAILURE = 0.05

log = logging.getLogger(__name__)


async def listen(folder: str, accept: Callable[[], asyncio.Protocol]) -> Callable[[], object]:
    """Serve on the running loop. Returns the function that stops it."""
    name, security = pipe_name(folder), owner_only()
    # Fails if the name exists, rather than joining a pipe that someone else made.
    waiting = _create(name, security, _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)

    async def accept_forever() -> None:
        nonlocal waiting
        loop: Any = asyncio.get_running_loop()
        while True:
            try:
                await loop._proactor.accept_pipe(waiting)
            except OSError as error:  # as when a client leaves before it is accepted
                log.debug("A connection was not accepted: %s", error)
                pipe, waiting = waiting, _create(name, security)
                pipe.close()
                await asyncio.sleep(_PAUSE_AFTER_FAILURE)
            else:
                # The next instance comes first, so that the name is never free to be taken.
                pipe, waiting = waiting, _create(name, security)
                loop._make_duplex_pipe_transport(pipe, accept())

    accepting = asyncio.create_task(accept_forever())
    accepting.add_done_callback(lambda _: waiting.close())
    return accepting.cancel


def _create(name: str, security: SecurityAttributes, flags: int = 0) -> PipeHandle:
    handle = _winapi.CreateNamedPipe(
        name,
        _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
        _BYTE_STREAM | _REJECT_REMOTE_CLIENTS,
        _winapi.PIPE_UNLIMITED_INSTANCES,
        _BUFFER_SIZE,
        _BUFFER_SIZE,
        _winapi.NMPWAIT_WAIT_FOREVER,
        ctypes.addressof(security),
    )
    return PipeHandle(handle)
