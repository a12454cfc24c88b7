"""Editing TOML in place.

To tomlkit, a comment above a table's header is the end of the table before. Left to itself it
would put a new table between the two, and delete that comment along with ours.
"""

import re
from collections.abc import MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError
from tomlkit.items import InlineTable
from tomlkit.parser import Parser

from kite_desktop.desktop.clients.syntax import Keys, Malformed, nested

_Table = MutableMapping[str, Any]


class TomlSyntax:
    """The syntax of TOML configs."""

    def parse(self, text: str) -> dict[str, Any]:
        parser = Parser(text.replace("\r\n", "\n"))
        try:
            return parser.parse().unwrap()
        except TOMLKitError as error:
            where = error if isinstance(error, ParseError) else parser.parse_error()
            raise Malformed(where.line, str(error).partition(" at line ")[0]) from None

    def put(self, text: str, keys: Keys, value: object) -> str:
        document = tomlkit.parse(_with_lf(text))
        parent, (key, *deeper) = _descend(document, keys)
        new = nested(tuple(deeper), value)
        if isinstance(new, dict) and not isinstance(parent, InlineTable):
            edited = document.as_string()
            gap = "" if not edited else "\n" if edited.endswith("\n") else "\n\n"
            return _like(text, edited + gap + tomlkit.dumps(nested(keys, value)))
        parent[key] = new
        return _like(text, document.as_string())

    def remove(self, text: str, keys: Keys) -> str:
        """Remove a table value by value and then its headers, which leaves their comments."""
        edited = _with_lf(text)
        for path in _values_under(tomlkit.parse(edited), keys):
            # Afresh each time: tomlkit loses its place among dotted keys once one is deleted.
            document = tomlkit.parse(edited)
            parent, (key,) = _descend(document, path)
            del parent[key]
            edited = document.as_string()
        return _like(text, _headers_under(keys).sub("", edited))


def _descend(table: _Table, keys: Keys) -> tuple[_Table, Keys]:
    """The deepest table that exists above the value, and the keys still to go from it."""
    while len(keys) > 1 and keys[0] in table:
        table, keys = table[keys[0]], keys[1:]
    return table, keys


def _values_under(document: _Table, keys: Keys) -> list[Keys]:
    parent, (key,) = _descend(document, keys)
    item = parent[key]
    if not isinstance(item, dict) or isinstance(item, InlineTable):
        return [keys]
    return [path for inner in item for path in _values_under(document, (*keys, inner))]


def _headers_under(keys: Keys) -> re.Pattern[str]:
    """The header lines of a table and its subtables, each with the blank line above it."""
    name = r"\.".join(rf"""[ \t]*["']?{re.escape(key)}["']?[ \t]*""" for key in keys)
    return re.compile(rf"^(?:\r?\n)?[ \t]*\[{name}(?:\.[^\]\n]*)?\].*\n?", re.MULTILINE)


def _is_crlf(text: str) -> bool:
    return text.count("\r\n") == text.count("\n") > 0


def _with_lf(text: str) -> str:
    """The text with LF endings, which are what tomlkit gives the lines that it adds."""
    return text.replace("\r\n", "\n") if _is_crlf(text) else text


def _like(original: str, edited: str) -> str:
    """The text with the original's line endings, and ending in one only if that did."""
    if original and not original.endswith("\n"):
        edited = re.sub(r"\r?\n\Z", "", edited)
    return edited.replace("\n", "\r\n") if _is_crlf(original) else edited
