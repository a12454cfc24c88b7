"""Talking to a real `kite mcp`, as an assistant would, without holding up the windows."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import TypeVar

from kite_desktop.base.tasks import in_daemon_thread
from kite_desktop.link.mcp_client import McpClient

T = TypeVar("T")


async def run_with_client(
    command: Sequence[str], name: str, variables: Mapping[str, str], use: Callable[[McpClient], T]
) -> T:
    """Start the server, and run `use` with its client on another thread.

    Cancelling ends the process. Raises ClientError.
    """
    spawned: Future[McpClient] = Future()

    def run() -> T:
        from mcp.client.stdio import get_default_environment  # too slow for the GUI thread

        environment = get_default_environment() | dict(variables)
        spawned.set_result(McpClient(command, name, environment=environment))
        with spawned.result() as client:
            return use(client)

    try:
        return await asyncio.wrap_future(in_daemon_thread(run))
    except asyncio.CancelledError:
        spawned.add_done_callback(lambda done: in_daemon_thread(done.result().close))
        raise
