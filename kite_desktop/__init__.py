"""Kite Desktop. Import nothing here: every `kite mcp` process pays for this file."""

__version__ = "0.2.0"
