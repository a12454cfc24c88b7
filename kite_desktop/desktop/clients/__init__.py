"""Adding Kite Desktop to MCP clients' config files, and taking it out again.

Everything here blocks on the disk, and reports a file that it can't use with UserError.
"""

from kite_desktop.desktop.clients.connections import (
    Change,
    Outcome,
    connect,
    disconnect,
    entries,
    snippet,
)
from kite_desktop.desktop.clients.known import Client, find_client, known_clients
from kite_desktop.desktop.clients.server_config import ServerConfig

__all__ = [
    "Change",
    "Client",
    "Outcome",
    "ServerConfig",
    "connect",
    "disconnect",
    "entries",
    "find_client",
    "known_clients",
    "snippet",
]
