"""The made-up market: its instruments and their prices."""
