"""The MCP server: one module to a tool, and the protocol around them."""
