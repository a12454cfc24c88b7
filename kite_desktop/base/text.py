"""Making outside text safe to put in front of a person."""

import unicodedata

# Controls, bidi and other invisible formatting, surrogates, and line and paragraph separators.
_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def plain(value: object, limit: int = 400) -> str:
    """One line of at most `limit` characters that can't hide, reorder or fake other text."""
    line = " ".join(str(value).split())
    if not line.isprintable():
        line = "".join(char for char in line if unicodedata.category(char) not in _INVISIBLE)
    return line if len(line) <= limit else line[: limit - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
