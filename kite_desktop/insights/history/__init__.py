"""The reports of the `history` tool. Each states the days that it covers and what it left out."""
