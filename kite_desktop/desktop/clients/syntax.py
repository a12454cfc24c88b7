"""What editing a config file needs from its format."""

import re
from typing import Any, Protocol

Keys = tuple[str, ...]
"""The way to a value, from the top of the file."""

LINE_END = re.compile(r"\r\n|\n|\r")


class Malformed(ValueError):
    """The text doesn't parse in this syntax."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


class Syntax(Protocol):
    """A config format, edited as text.

    Edits take text that parses, and leave the rest of it as it was.
    """

    def parse(self, text: str) -> dict[str, Any]:
        """The text as a table, which is empty for a blank one. Raises Malformed."""

    def put(self, text: str, keys: Keys, value: object) -> str:
        """Set a value, making the tables above it if need be."""

    def remove(self, text: str, keys: Keys) -> str:
        """Remove a value that is there."""


def nested(keys: Keys, value: object) -> Any:
    """The value inside a table for each key."""
    return {keys[0]: nested(keys[1:], value)} if keys else value


def line_ending(text: str) -> str:
    return found.group() if (found := LINE_END.search(text)) else "\n"
