"""`kite mcp`: the stdio end of a client's connection to the tray."""
