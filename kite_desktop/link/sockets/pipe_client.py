"""A command's end of the named pipe on Windows.

Its I/O is overlapped because on an ordinary handle a waiting read blocks another thread's write.
"""

# ruff: noqa: E402 - mypy skips the imports after the platform assertion
from __future__ import annotations

import sys
import time

assert sys.platform == "win32"

import _overlapped  # type: ignore[import-not-found]
import _winapi

from kite_desktop.base.errors import UserError
from kite_desktop.link.sockets.windows_security import current_user, owner_of, pipe_name

# SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION: whoever serves the pipe cannot act as us.
_NO_IMPERSONATION = 0x0010_0000 | 0x0001_0000
_BUSY_INTERVAL = 0.005
# Ctrl+C does not interrupt a wait on handles, so a long one is made of short ones.
_WAIT_MILLISECONDS = 500


class Channel:
    """A command's end. One thread may receive while another sends or hangs up."""

    def __init__(self, folder: str, send_timeout: float) -> None:
        """Connect. Raises FileNotFoundError if no tray is listening."""
        self._send_timeout = send_timeout
        name = pipe_name(folder)
        self._pipe = _open(name, time.monotonic() + send_timeout)
        try:
            if owner_of(self._pipe) != current_user():
                raise UserError(f"{name} belongs to another user, so it can't be trusted.")
            self._hung_up = _overlapped.CreateEvent(None, True, False, None)
        except BaseException:
            _winapi.CloseHandle(self._pipe)
            raise

    def send(self, data: bytes) -> None:
        while data:
            writing, _ = _winapi.WriteFile(self._pipe, data, overlapped=True)
            data = data[self._complete(writing, self._send_timeout) :]

    def receive(self, timeout: float | None) -> bytes:
        """The next bytes. Raises BrokenPipeError once either end has hung up, and TimeoutError."""
        reading, _ = _winapi.ReadFile(self._pipe, 2**16, overlapped=True)
        self._complete(reading, timeout)
        return bytes(reading.getbuffer() or b"")

    def hang_up(self) -> None:
        _overlapped.SetEvent(self._hung_up)

    def close(self) -> None:
        # Windows reuses a closed handle's number, so a late call must not find it here.
        handles, self._pipe, self._hung_up = (self._pipe, self._hung_up), _winapi.NULL, _winapi.NULL
        for handle in filter(None, handles):
            _winapi.CloseHandle(handle)

    def _complete(self, operation: _winapi.Overlapped, timeout: float | None) -> int:
        started = time.monotonic()
        events = [operation.event, self._hung_up]
        try:
            while (
                outcome := _winapi.WaitForMultipleObjects(events, False, _WAIT_MILLISECONDS)
            ) != _winapi.WAIT_OBJECT_0:
                if outcome != _winapi.WAIT_TIMEOUT:
                    raise BrokenPipeError
                if timeout is not None and time.monotonic() - started > timeout:
                    raise TimeoutError
        except BaseException:
            operation.cancel()
            operation.GetOverlappedResult(True)  # its buffer is in use until then
            raise
        transferred, error = operation.GetOverlappedResult(True)
        if error:
            raise BrokenPipeError
        return transferred


def _open(name: str, deadline: float) -> int:
    while True:
        try:
            return _winapi.CreateFile(
                name,
                _winapi.GENERIC_READ | _winapi.GENERIC_WRITE,
                0,
                _winapi.NULL,
                _winapi.OPEN_EXISTING,
                _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION,
                _winapi.NULL,
            )
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(_BUSY_INTERVAL)
