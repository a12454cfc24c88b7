"""A small MCP client that drives a server command, such as `kite mcp`, as an assistant would."""

import contextlib
import itertools
import json
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import IO, Any, Self, cast

from kite_desktop import __version__
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import plain
from kite_desktop.link.framing import rpc_line
from kite_desktop.link.protocol import ERROR_META
from kite_desktop.link.relay.fallback_replies import OUTCOME_UNKNOWN, may_trade

# Longer than the tray takes to start, and than the 45 seconds in which it answers a write.
TIMEOUT = 60.0
UNSETTLED = ("awaiting_approval", "in_progress")

_PROTOCOL_VERSION = "2025-11-25"
_EXIT_TIMEOUT = 2.0

if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _CREATION_FLAGS = 0


class ClientError(UserError):
    """The server could not be started, stopped, took too long, or answered with an error."""


class McpClient:
    """Every method blocks and raises ClientError. Only `close` may come from a second thread.

    with McpClient([*kite_command(), "mcp"], "Connection test") as client:
        client.call_tool("session", {"mode": "status"})
    """

    def __init__(
        self,
        command: Sequence[str],
        name: str,
        *,
        environment: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        """Spawns the command. Entering the `with` block does the handshake."""
        try:
            self._process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                creationflags=_CREATION_FLAGS,
            )
        except OSError as error:
            raise ClientError(f"{command[0]} can't be run: {error.strerror}.") from None
        self._stdin = cast(IO[bytes], self._process.stdin)
        self._name = name
        self._timeout = timeout
        self._ids = itertools.count(1)
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._stderr_tail: deque[bytes] = deque(maxlen=5)
        self._stderr_reader = threading.Thread(target=self._read_stderr, daemon=True)
        self._stderr_reader.start()
        threading.Thread(target=self._read_stdout, daemon=True).start()

    def __enter__(self) -> Self:
        client = {"name": self._name, "version": __version__}
        try:
            self._request(
                "initialize", protocolVersion=_PROTOCOL_VERSION, capabilities={}, clientInfo=client
            )
        except BaseException:
            self.close()
            raise
        self._send({"method": "notifications/initialized"})
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def exit_code(self) -> int | None:
        """The server's, once it has been closed."""
        return self._process.returncode

    def list_tools(self) -> list[dict[str, Any]]:
        return list(self._request("tools/list")["tools"])

    def call_tool(self, name: str, arguments: Mapping[str, object]) -> dict[str, Any]:
        """The result's structured content. A tool's error is raised, worded for a person."""
        result = self._request("tools/call", name=name, arguments=dict(arguments))
        if result.get("isError"):
            text = "\n".join(part.get("text", "") for part in result["content"])
            worded = result.get("_meta", {}).get(ERROR_META, {})
            error = ClientError(worded.get("message", text))
            error.code = worded.get("code", error.code)
            raise error
        return dict(result.get("structuredContent") or {})

    def place_order(self, order: Mapping[str, object]) -> dict[str, Any]:
        return self.propose("orders", {"mode": "place", **order})

    def propose(self, tool: str, arguments: Mapping[str, object]) -> dict[str, Any]:
        """Call a tool that needs approval and wait for its outcome, however long that takes."""
        result = self.call_tool(tool, arguments)
        while result.get("status") in UNSETTLED:
            asking = {"mode": "approval_status", "approval_id": result["approval_id"]}
            result = self.call_tool("orders", asking)
        return result

    def close(self) -> None:
        """End the server, which withdraws any approval that it was waiting for."""
        with contextlib.suppress(OSError):
            self._stdin.close()
        try:
            self._process.wait(_EXIT_TIMEOUT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _request(self, method: str, **params: object) -> dict[str, Any]:
        request = {"id": next(self._ids), "method": method, "params": params}
        self._send(request)
        try:
            reply = self._reply_to(request["id"])
        except ClientError as error:
            if may_trade(request):
                raise ClientError(str(OUTCOME_UNKNOWN)) from error
            raise
        if "error" in reply:
            raise ClientError(plain(reply["error"]["message"], 1000))
        return dict(reply["result"])

    def _send(self, message: Mapping[str, object]) -> None:
        # If the server has ended, waiting for its reply finds out why.
        with contextlib.suppress(OSError, ValueError):
            self._stdin.write(rpc_line(**message))
            self._stdin.flush()

    def _reply_to(self, request_id: object) -> dict[str, Any]:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                line = self._lines.get(timeout=max(deadline - time.monotonic(), 0))
            except queue.Empty:
                raise ClientError(f"No answer came within {self._timeout:g} seconds.") from None
            if line is None:
                self._lines.put(None)  # for any later request
                raise ClientError(self._why_it_ended())
            match _decoded(line):
                case {"jsonrpc": "2.0"} as message:
                    if "method" not in message and message.get("id") == request_id:
                        return dict(message)
                case _:
                    raise ClientError(
                        f"The command printed something other than MCP: {line!r:.200}"
                    )

    def _why_it_ended(self) -> str:
        self._stderr_reader.join(_EXIT_TIMEOUT)
        stderr = b" ".join(self._stderr_tail).decode(errors="replace")
        return plain(stderr, 1000) or "The command ended without answering."

    def _read_stdout(self) -> None:
        with cast(IO[bytes], self._process.stdout) as stdout:
            for line in stdout:
                self._lines.put(line)
        self._lines.put(None)

    def _read_stderr(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stderr:
            for line in stderr:
                self._stderr_tail.append(line)


def _decoded(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None
