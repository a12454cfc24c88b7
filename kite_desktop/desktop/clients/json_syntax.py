"""Editing JSON in place, with or without comments and trailing commas.

Those two are overwritten with spaces, which leaves plain JSON with every offset unchanged. `json`
then checks it and finds where each value ends, and an edit is spliced into the original text.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from kite_desktop.desktop.clients.syntax import LINE_END, Keys, Malformed, line_ending, nested

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[{{\[]\s*,|(,)(?=\s*[}}\]])")
_TOKEN = re.compile(r"\S|\Z")
_FIRST_INDENT = re.compile(r'[\r\n]([ \t]+)"')
_REST_OF_LINE_IS_BLANK = re.compile(r"[ \t]*[\r\n]")
_LAST_LINE_END = re.compile(rf"(?:{LINE_END.pattern})\Z")
_WHITESPACE = " \t\r\n"

_decode_at = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class JsonSyntax:
    """The syntax of JSON configs, with whichever extensions the client allows."""

    comments: bool = False
    trailing_commas: bool = False

    def parse(self, text: str) -> dict[str, Any]:
        plain = self._source(text).plain
        try:
            settings = json.loads(plain) if plain.strip(_WHITESPACE) else {}
        except json.JSONDecodeError as error:
            raise Malformed(_line_number(text, error.pos), _fault(error)) from None
        if not isinstance(settings, dict):
            raise Malformed(_line_number(text, _next_token(plain, 0)), "Expecting '{'")
        return settings

    def put(self, text: str, keys: Keys, value: object) -> str:
        source = self._source(text)
        if not source.plain.strip():
            newline = line_ending(text)
            gap = newline if text and not text.endswith(newline) else ""
            source = self._source(text + gap + "{}" + newline)
        parent, (key, *deeper) = source.descend(keys)
        value = nested(tuple(deeper), value)
        if member := parent.member(key):
            return source.replace(member, value)
        return source.append(parent, key, value)

    def remove(self, text: str, keys: Keys) -> str:
        source = self._source(text)
        parent, (key,) = source.descend(keys)
        member = parent.member(key)
        return source.cut(parent, member) if member else text

    def _source(self, text: str) -> "_Source":
        uncommented = _blank(_COMMENT, text) if self.comments else text
        plain = _blank(_TRAILING_COMMA, uncommented) if self.trailing_commas else uncommented
        return _Source(text, uncommented, plain)


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Object:
    opening: int
    members: list[_Member]
    closing: int

    def member(self, key: str) -> _Member | None:
        """The member with this key. Of repeated keys, parsers keep the last."""
        return next((member for member in reversed(self.members) if member.key == key), None)


@dataclass(frozen=True)
class _Source:
    text: str
    uncommented: str
    plain: str

    def descend(self, keys: Keys) -> tuple[_Object, Keys]:
        """The deepest object that exists above the value, and the keys still to go from it."""
        parent = self._object_at(_next_token(self.plain, 0))
        while len(keys) > 1 and (member := parent.member(keys[0])):
            parent, keys = self._object_at(member.value_start), keys[1:]
        return parent, keys

    def replace(self, member: _Member, value: object) -> str:
        spread = LINE_END.search(self.text, member.value_start, member.end)
        written = self._spread(value, self._indent(member.start)) if spread else _inline(value)
        return self.text[: member.value_start] + written + self.text[member.end :]

    def append(self, parent: _Object, key: str, value: object) -> str:
        """Add a member after the last one and its comment, in the object's own layout."""
        text, newline = self.text, line_ending(self.text)
        last = parent.members[-1] if parent.members else None
        at = len(text[: parent.closing].rstrip(_WHITESPACE))
        line_end = LINE_END.search(text, at, parent.closing)
        if last and not line_end:
            addition = f" {_inline(key)}: {_inline(value)}"
        else:
            outer = self._indent(parent.opening)
            indent = self._indent(last.start) if last else outer + self._indent_step
            addition = f"{newline}{indent}{_inline(key)}: {self._spread(value, indent)}"
            if line_end:
                at = line_end.start()
            else:
                addition += newline + outer
        if last is None:
            return text[:at] + addition + text[at:]
        if last.comma is None:
            return text[: last.end] + "," + text[last.end : at] + addition + text[at:]
        return text[:at] + addition + "," + text[at:]

    def cut(self, parent: _Object, member: _Member) -> str:
        """Remove a member with one comma, and with its line if nothing else is on it."""
        before, after = self.text[: member.start], self.text[member.end :]
        if member.comma is not None:
            after = _without(after, member.comma - member.end)
        elif len(parent.members) > 1 and (comma := parent.members[-2].comma):
            before = _without(before, comma)
        trimmed = before.rstrip(" \t")
        if _REST_OF_LINE_IS_BLANK.match(after):
            before = _LAST_LINE_END.sub("", trimmed)
        elif not trimmed.endswith(("\r", "\n")):
            before = trimmed
        if len(before.rstrip()) == parent.opening + 1 and after.lstrip().startswith("}"):
            return before.rstrip() + after.lstrip()
        return before + after

    def _object_at(self, opening: int) -> _Object:
        members = []
        at = _next_token(self.plain, opening + 1)
        while self.plain[at] != "}":
            key, key_end = _decode_at(self.plain, at)
            value_start = _next_token(self.plain, self.plain.index(":", key_end) + 1)
            _, end = _decode_at(self.plain, value_start)
            follower = _next_token(self.uncommented, end)
            comma = follower if self.uncommented[follower] == "," else None
            members.append(_Member(key, at, value_start, end, comma))
            at = _next_token(self.plain, end if comma is None else comma + 1)
        return _Object(opening, members, at)

    @property
    def _indent_step(self) -> str:
        return found.group(1) if (found := _FIRST_INDENT.search(self.plain)) else "  "

    def _indent(self, at: int) -> str:
        start = max(self.text.rfind("\n", 0, at), self.text.rfind("\r", 0, at)) + 1
        line = self.text[start:at]
        return line.removesuffix(line.lstrip(" \t"))

    def _spread(self, value: object, indent: str) -> str:
        written = json.dumps(value, indent=self._indent_step, ensure_ascii=False)
        return written.replace("\n", line_ending(self.text) + indent)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of the pattern's group. Its other branches skip what must be kept."""
    return pattern.sub(lambda found: " " * len(found[1]) if found[1] else found[0], text)


def _inline(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _without(text: str, index: int) -> str:
    return text[:index] + text[index + 1 :]


def _next_token(text: str, at: int) -> int:
    return next(_TOKEN.finditer(text, at)).start()


def _line_number(text: str, at: int) -> int:
    return len(LINE_END.findall(text, 0, at)) + 1


def _fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith("//") or (rest.startswith("/*") and "*/" in rest):
        return "a comment, which this client doesn't allow"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return "a trailing comma before the closing bracket"
    if error.msg.startswith("Expecting") and rest:
        # Named, because a pasted curly quote or no-break space looks right.
        return f"{error.msg}, but found {rest[0]!r}"
    return error.msg.removesuffix(" at").removesuffix(" starting")
