"""Sending what was approved, and following it to its end."""
