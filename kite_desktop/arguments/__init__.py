"""Strict types for what callers send, and the words for what is wrong with it."""
