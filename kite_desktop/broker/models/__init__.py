"""Kite's rows as frozen values, parsed once."""
