"""A command's connection to the tray. Everything here blocks."""

from __future__ import annotations

import json
import os
import sys
from collections import deque

from kite_desktop.base.errors import UserError
from kite_desktop.link.framing import LineSplitter, encode
from kite_desktop.link.protocol import EXIT_FAILED, LINK_VERSION

if sys.platform == "win32":
    from kite_desktop.link.sockets.pipe_client import Channel
else:
    from kite_desktop.link.sockets.unix_socket import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kite_desktop.link.framing import Message

TIMEOUT = 30.0


class NotRunning(UserError):
    """No tray is listening, or it went away without answering."""


class TrayRefused(UserError):
    """The tray's refusal of a request, with the exit code that it asks for."""

    def __init__(self, reason: str, exit_code: int) -> None:
        super().__init__(reason)
        self.exit_code = exit_code


class Link:
    """One connection to the tray, which sends and reads lines."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        """Connect, without launching the tray. Raises NotRunning."""
        try:
            self._channel = Channel(os.fspath(folder), TIMEOUT)
        except (FileNotFoundError, ConnectionRefusedError):
            raise NotRunning("Kite Desktop is not running.") from None
        except OSError as error:
            raise UserError(f"Kite Desktop can't be reached in {folder}: {error}.") from None
        self._splitter = LineSplitter(is_limited=False)
        self._lines: deque[bytes] = deque()

    def __enter__(self) -> Link:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def greet(self, ask: str, profile: str | None = None, **fields: object) -> Message:
        self.send(encode({"link": LINK_VERSION, "ask": ask, "profile": profile, **fields}))
        return self.answer()

    def answer(self, timeout: float | None = TIMEOUT) -> Message:
        """The tray's next answer to the greeting. Raises TrayRefused or NotRunning."""
        line = self.read_line(timeout)
        if line is None:
            raise NotRunning("Kite Desktop stopped before it answered.")
        answer: Message = json.loads(line)
        if not answer["ok"]:
            raise TrayRefused(answer["error"], answer.get("exit_code", EXIT_FAILED))
        return answer

    def send(self, data: bytes) -> None:
        """Send bytes. A failure hangs up, and so shows at the next read."""
        try:
            self._channel.send(data)
        except OSError:
            self.hang_up()

    def read_line(self, timeout: float | None = None) -> bytes | None:
        """The next line, or None once the tray has gone. One that it left unfinished is dropped."""
        while not self._lines:
            try:
                chunk = self._channel.receive(timeout)
            except TimeoutError:
                raise UserError(
                    f"Kite Desktop did not answer within {timeout:g} seconds. If it is asking to "
                    "unlock the keyring, answer that; otherwise quit it and start it again."
                ) from None
            except OSError:
                return None
            if not chunk:
                return None
            self._lines.extend(self._splitter.feed(chunk))
        return self._lines.popleft()

    def hang_up(self) -> None:
        """End the connection from any thread, waking the one that is reading."""
        try:  # noqa: SIM105 - `contextlib` is one more import
            self._channel.hang_up()
        except OSError:
            pass  # it had already ended

    def close(self) -> None:
        self._channel.close()


def ask_running_tray(
    folder: str | os.PathLike[str], ask: str, profile: str | None = None, **fields: object
) -> Message:
    """One greeting and its answer. Raises NotRunning or TrayRefused."""
    with Link(folder) as link:
        return link.greet(ask, profile, **fields)
