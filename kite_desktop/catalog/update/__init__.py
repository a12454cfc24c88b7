"""Downloading the day's instrument list and indexing it, in a child process."""
