"""The local socket between `kite` commands and the tray.

Both ends   protocol, framing, instance, and the transports in sockets/
A command   dial connects; autolaunch and launch start the tray; relay/ is `kite mcp`
The tray    listener, connection

Every MCP client starts a relay, and waits for it. So the modules that a relay imports keep to light
parts of the standard library: not `typing`, `pathlib`, `subprocess` or `asyncio`.
"""
