"""What a person is shown before approving. The dialog and a client's form both render this."""

from dataclasses import dataclass
from typing import Literal

from kite_desktop.base.text import plain

Tone = Literal["buy", "sell", "change", "remove"]

_LONGEST_TEXT = 1000


def _make_plain(value: object, *names: str) -> None:
    for name in names:
        if (text := getattr(value, name)) is not None:
            object.__setattr__(value, name, plain(text, _LONGEST_TEXT))


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    was: str | None = None  # the old value, when this one changes it
    note: str | None = None  # the finer print

    def __post_init__(self) -> None:
        _make_plain(self, "label", "text", "was", "note")

    def __str__(self) -> str:
        text = self.text if self.was is None else f"{self.was} → {self.text}"
        return f"{text} ({self.note})" if self.note else text


@dataclass(frozen=True)
class Section:
    title: str  # empty for a proposal's own terms
    lines: tuple[Line, ...]

    def __post_init__(self) -> None:
        _make_plain(self, "title")


@dataclass(frozen=True)
class Review:
    headline: str  # "Buy 10 INFY"
    subject: str  # the contract, or the condition, in words
    tone: Tone
    sections: tuple[Section, ...]
    warnings: tuple[str, ...] = ()
    context: tuple[Line, ...] = ()  # from the market and the account; not part of the request

    def __post_init__(self) -> None:
        _make_plain(self, "headline", "subject")
        warnings = tuple(plain(warning, _LONGEST_TEXT) for warning in self.warnings)
        object.__setattr__(self, "warnings", warnings)

    def as_text(self) -> str:
        blocks = [f"{self.headline}\n{self.subject}"]
        for section in (*self.sections, Section("Context", self.context)):
            if section.lines:
                lines = [f"{line.label}: {line}" for line in section.lines]
                blocks.append("\n".join(filter(None, [section.title, *lines])))
        blocks += [f"Warning: {warning}" for warning in self.warnings]
        return "\n\n".join(blocks)

    def as_json(self) -> dict[str, object]:
        return {
            "headline": self.headline,
            "subject": self.subject,
            "details": {
                f"{section.title}: {line.label}" if section.title else line.label: str(line)
                for section in self.sections
                for line in section.lines
            },
            "context": {line.label: str(line) for line in self.context},
            "warnings": list(self.warnings),
        }
