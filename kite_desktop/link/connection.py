"""The tray's end of one connection. Any program of the user's can open one, so it has limits."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from kite_desktop.link.framing import BadMessage, LineSplitter, encode, parse

if TYPE_CHECKING:
    from kite_desktop.link.framing import Message

MOST_UNREAD_OUTPUT = 16 * 2**20

_LINGER = 5.0  # for the last output to be read, once we have closed

log = logging.getLogger(__name__)


class Connection(asyncio.Protocol):
    """One command's connection, read as lines and written without waiting."""

    _transport: asyncio.Transport

    def __init__(self, on_open: Callable[["Connection"], object]) -> None:
        self._on_open = on_open
        self._splitter = LineSplitter(is_limited=True)
        self._lines: deque[bytes] = deque()
        self._arrival = asyncio.Event()
        self._ended = asyncio.Event()
        self._lingering: asyncio.TimerHandle | None = None

    async def answer(self, **fields: object) -> None:
        self.send(encode({"ok": True, **fields}))

    async def refuse(self, message: str, exit_code: int) -> None:
        self.send(encode({"ok": False, "error": message, "exit_code": exit_code}))

    async def wait_closed(self) -> None:
        """Return once the peer has hung up or been dropped."""
        await self._ended.wait()

    async def read_line(self) -> bytes | None:
        """The next line, unchecked, or None at the end."""
        while not self._lines:
            if self._ended.is_set():
                return None
            self._transport.resume_reading()
            self._arrival.clear()
            await self._arrival.wait()
        return self._lines.popleft()

    async def read_message(self) -> "Message | None":
        """The next message within the limits, or None at the end. The others get an error."""
        while (line := await self.read_line()) is not None:
            if self._lines:
                await asyncio.sleep(0)  # a flood must not hold the loop
            try:
                return parse(line)
            except BadMessage as refusal:
                self.send(refusal.reply())
        return None

    def send(self, line: bytes) -> None:
        """Queue a line, without waiting or raising. It is discarded if the peer has gone."""
        if self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size() > MOST_UNREAD_OUTPUT:
            log.warning("Dropped a client that had stopped reading its replies")
            self._transport.abort()
        else:
            self._transport.write(memoryview(line))  # or what must wait is copied twice

    def close(self) -> None:
        if not self._transport.is_closing():
            self._lingering = asyncio.get_running_loop().call_later(_LINGER, self._transport.abort)
            self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._on_open(self)

    def data_received(self, data: bytes) -> None:
        if self._lines:
            self._transport.pause_reading()
        self._lines.extend(self._splitter.feed(data))
        self._arrival.set()

    def eof_received(self) -> bool:
        self._end()
        return True  # the peer may still be reading

    def connection_lost(self, exc: Exception | None) -> None:
        if self._lingering:
            self._lingering.cancel()
        self._lines.clear()
        self._end()

    def _end(self) -> None:
        self._ended.set()
        self._arrival.set()
