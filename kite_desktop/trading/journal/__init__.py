"""The record of every proposal and what became of it."""
